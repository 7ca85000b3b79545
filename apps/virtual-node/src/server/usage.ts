import type { Pod, PodUsage } from "@podferry/core";

export interface Sample {
  readonly atMs: number;
  readonly cpuNanoseconds: number;
  /** The rate since the previous sample, or since the start. */
  readonly nanoCores: number;
  readonly memoryBytes: number;
}

interface PodSample extends Sample {
  readonly pod: Pod;
  readonly containers: readonly (Sample & { readonly name: string; readonly startedAtMs: number })[];
}

export interface NodeSample extends Sample {
  readonly pods: readonly PodSample[];
}

const sum = <T>(items: readonly T[], value: (item: T) => number): number =>
  items.reduce((total, item) => total + value(item), 0);

/**
 * Adds containers' usage up into pods and the node. Their CPU counters must never fall, or a reader takes it for a
 * restart, so they grow by each container's growth and keep what ended containers had used.
 */
export class UsageMeter {
  private previous = new Map<string, PodSample>();
  private nodeCpuNanoseconds = 0;

  sample(usages: readonly PodUsage[], podOf: (uid: string) => Pod | undefined, nowMs: number): NodeSample {
    const pods = usages.flatMap((usage) => {
      const pod = podOf(usage.uid);
      return pod && usage.containers.length > 0 ? [this.samplePod(pod, usage)] : [];
    });
    this.previous = new Map(pods.map((sample) => [sample.pod.metadata.uid, sample]));
    return {
      atMs: nowMs,
      cpuNanoseconds: this.nodeCpuNanoseconds,
      nanoCores: sum(pods, ({ nanoCores }) => nanoCores),
      memoryBytes: sum(pods, ({ memoryBytes }) => memoryBytes),
      pods,
    };
  }

  private samplePod(pod: Pod, usage: PodUsage): PodSample {
    const earlier = this.previous.get(usage.uid);
    let growth = 0;
    const containers = usage.containers.map((now) => {
      const before = earlier?.containers.find((it) => it.name === now.name && it.startedAtMs === now.startedAtMs);
      const used = Math.max(now.cpuNanoseconds - (before?.cpuNanoseconds ?? 0), 0);
      const elapsedMs = now.atMs - (before?.atMs ?? now.startedAtMs);
      growth += used;
      return {
        ...now,
        cpuNanoseconds: Math.round((before?.cpuNanoseconds ?? 0) + used),
        nanoCores: elapsedMs > 0 ? Math.round((used * 1000) / elapsedMs) : (before?.nanoCores ?? 0),
      };
    });
    this.nodeCpuNanoseconds += Math.round(growth);
    return {
      pod,
      containers,
      atMs: Math.max(...containers.map(({ atMs }) => atMs)),
      cpuNanoseconds: (earlier?.cpuNanoseconds ?? 0) + Math.round(growth),
      nanoCores: sum(containers, ({ nanoCores }) => nanoCores),
      memoryBytes: sum(containers, ({ memoryBytes }) => memoryBytes),
    };
  }
}
