import { timestamp } from "@podferry/core/text";
import type { NodeSample, Sample } from "./usage.ts";

function cpuAndMemory({ atMs, nanoCores, cpuNanoseconds, memoryBytes }: Sample): object {
  const time = timestamp(atMs);
  return {
    cpu: { time, usageNanoCores: nanoCores, usageCoreNanoSeconds: cpuNanoseconds },
    memory: { time, usageBytes: memoryBytes, workingSetBytes: memoryBytes },
  };
}

/** The body of `/stats/summary`. */
export function summaryOf(sample: NodeSample, nodeName: string, startedAtMs: number): object {
  return {
    node: { nodeName, startTime: timestamp(startedAtMs), ...cpuAndMemory(sample) },
    pods: sample.pods.map(({ pod: { metadata, status }, containers, ...total }) => ({
      podRef: { name: metadata.name, namespace: metadata.namespace, uid: metadata.uid },
      startTime: status?.startTime,
      containers: containers.map((it) => ({
        name: it.name,
        startTime: timestamp(it.startedAtMs),
        ...cpuAndMemory(it),
      })),
      ...cpuAndMemory(total),
    })),
  };
}

type Labelled<T> = T & { readonly labels: string };

function family<T extends Sample>(name: string, samples: readonly Labelled<T>[], value: (it: T) => number): string {
  const lines = samples.map((sample) => `${name}${sample.labels} ${value(sample)} ${Math.round(sample.atMs)}\n`);
  return `# TYPE ${name} ${name.endsWith("_total") ? "counter" : "gauge"}\n${lines.join("")}`;
}

function usageFamilies(level: string, samples: readonly Labelled<Sample>[]): string {
  return (
    family(`${level}_cpu_usage_seconds_total`, samples, ({ cpuNanoseconds }) => cpuNanoseconds / 1e9) +
    family(`${level}_memory_working_set_bytes`, samples, ({ memoryBytes }) => memoryBytes)
  );
}

/** The body of `/metrics/resource`. Each sample carries its time, which metrics-server needs and prom-client omits. */
export function resourceMetricsOf(sample: NodeSample): string {
  const pods = sample.pods.map((it) => {
    return { ...it, labels: `{namespace="${it.pod.metadata.namespace}",pod="${it.pod.metadata.name}"}` };
  });
  const containers = pods.flatMap((pod) =>
    pod.containers.map((it) => ({ ...it, labels: `{container="${it.name}",${pod.labels.slice(1)}` })),
  );
  return (
    usageFamilies("container", containers) +
    family("container_start_time_seconds", containers, ({ startedAtMs }) => startedAtMs / 1000) +
    usageFamilies("node", [{ ...sample, labels: "" }]) +
    usageFamilies("pod", pods)
  );
}
