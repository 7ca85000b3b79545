import type { Duplex } from "node:stream";
import type { Admission, Capabilities, Finding } from "./capabilities.ts";
import type { ConfigMap, Pod, PodStatus, ResourceList, Secret } from "./kubernetes.ts";
import type { PodNetwork } from "./network.ts";
import type { Session, SessionOptions } from "./session.ts";

/** A pod with all that it refers to. Plain JSON, and secret: never log it. */
export interface PodInput {
  /** Of its `status`, only `startTime`, `qosClass` and the conditions of readiness gates are read. */
  readonly pod: Pod;
  /** An object that is not listed does not exist. The pod waits until an `update` brings it. */
  readonly configMaps?: readonly ConfigMap[];
  /** With base64 `data`. Image pull secrets are listed here too. */
  readonly secrets?: readonly Secret[];
  readonly tokens?: readonly ProjectedToken[];
  /** `KUBERNETES_SERVICE_HOST` and the like. */
  readonly serviceEnv?: Readonly<Record<string, string>>;
  /** The node as the cluster knows it, for `hostIP` and the downward API. Default: the machine that runs the pod. */
  readonly node?: { readonly ip?: string; readonly allocatable?: ResourceList };
  /** Given only to a provider that has `connectNetwork`. */
  readonly network?: PodNetwork;
  /** How many pods the gang's Job, JobSet or PodGroup runs together, where the pod itself does not say. */
  readonly gangSize?: number;
  /** Given only where `preview` names an `arraySize`. */
  readonly array?: PodArray;
}

/** The pods of one Job, created ahead of their turn so that they run without the caller. Their deadlines count from their turn. */
export interface PodArray {
  readonly id: string;
  readonly parallelism: number;
  /** After more failures than this, no further pod starts until the caller is back. */
  readonly mostFailures?: number;
  /** Further pods follow at once, so the submit should wait for them. */
  readonly hasMore?: boolean;
}

export interface Preview extends Admission {
  /** Set if the pod would wait in a batch system's queue. */
  readonly queue?: {
    /** How many pods of `array` may be created and not have ended. Missing if they cannot form one. */
    readonly arraySize?: number;
    /** What the batch system would be given, for people to read. `count` is how many pods of `array` come first. */
    submission(count: number): Promise<string>;
  };
}

/** The content for one `serviceAccountToken` source of a projected volume. */
export interface ProjectedToken {
  readonly volume: string;
  readonly path: string;
  readonly token: string;
}

export type CreateResult =
  /** Safely stored, now or by an earlier call. Fields that cannot be honoured follow as `UnsupportedField` events. */
  | { readonly outcome: "accepted" }
  /** Nothing was stored or started. */
  | { readonly outcome: "refused"; readonly refusals: readonly Finding[] }
  /** This UID was deleted or forgotten, so it will never run here. */
  | { readonly outcome: "deleted" };

export interface PodReport {
  readonly uid: string;
  readonly namespace: string;
  readonly name: string;
  /** Always whole. Succeeded and Failed are final, and mean that nothing of the pod runs any more. */
  readonly status: PodStatus;
  /** The batch system's id, once there is one. */
  readonly jobId?: string;
}

export interface PodEvent {
  readonly uid: string;
  readonly atMs: number;
  readonly type: "Normal" | "Warning";
  readonly reason: string;
  readonly message: string;
  /** Such as `spec.containers{NAME}` or `spec.initContainers{NAME}`. */
  readonly fieldPath?: string;
}

export type WatchEvent =
  /** Every pod that is known. It comes first, and again if the provider had to catch up. */
  | { readonly type: "snapshot"; readonly pods: readonly PodReport[] }
  | { readonly type: "status"; readonly pod: PodReport }
  | { readonly type: "event"; readonly event: PodEvent }
  | { readonly type: "forgotten"; readonly uid: string };

export interface ContainerAddress {
  readonly uid: string;
  readonly container: string;
}

export interface LogRequest extends ContainerAddress {
  readonly follow?: boolean;
  readonly previous?: boolean;
  /** The instance with this `restartCount`, in place of the current one. Only the last two are kept. */
  readonly attempt?: number;
  readonly timestamps?: boolean;
  readonly tailLines?: number;
  readonly sinceMs?: number;
  readonly limitBytes?: number;
}

export interface Usage {
  readonly atMs: number;
  /** Since the instance started. */
  readonly cpuNanoseconds: number;
  /** The working set. */
  readonly memoryBytes: number;
}

export interface PodUsage {
  readonly uid: string;
  readonly containers: readonly (Usage & { readonly name: string; readonly startedAtMs: number })[];
}

/** What a batch system says of the machines that podferry's jobs can run on. */
export interface MachineFacts {
  /** Such as `a100`. */
  readonly gpuKinds: readonly string[];
  /** A sentence for each partition that starts no job now. */
  readonly outages: readonly string[];
}

/** One namespace's part in a batch system's queue and machines. */
export interface AllocationUse {
  readonly namespace: string;
  readonly waitingPods: number;
  /** These two count from the provider's start. */
  readonly startedPods: number;
  readonly waitedSeconds: number;
  /** What its running jobs hold, and what their pods asked for. */
  readonly allocated: { readonly cpus: number; readonly gpus: number };
  readonly used: { readonly cpus: number; readonly gpus: number };
}

export type Health = { readonly reachable: true } | { readonly reachable: false; readonly cause: string };

/**
 * Runs whole pods. A rejected promise means "not done, or not known to be": the call may be repeated. Errors that a
 * caller should pass on to its user, an operation outside the capabilities included, are `ProviderError`s.
 */
export interface Provider {
  readonly capabilities: Capabilities;
  /** What `create` would do, with nothing stored or started. */
  preview?(input: PodInput): Promise<Preview>;
  /** Idempotent by pod UID. It does not wait for images, queues or containers. */
  create(input: PodInput): Promise<CreateResult>;
  /**
   * Takes up a pod that was accepted once and whose record is lost, as with the state directory. `input.pod.status`
   * and `jobId` are the last that the caller saw; a pod that has ended or is being deleted comes without its objects.
   * Nothing may run a second time. After true a status follows, and after false the caller fails the pod.
   */
  adopt?(input: PodInput, jobId: string | undefined): Promise<boolean>;
  /** Replaces the pod and its objects. Does nothing for a pod that is unknown or has ended. */
  update(input: PodInput): Promise<void>;
  /**
   * Begins to stop the pod, and returns once that is stored; a final status follows. A later call can only shorten the
   * grace period, and 0 kills at once. An unknown UID gets a tombstone and no status.
   */
  delete(uid: string, options?: { readonly gracePeriodSeconds?: number }): Promise<void>;
  /** Removes the records and logs of a pod that has ended, leaving a tombstone. Does nothing for an unknown UID. */
  forget(uid: string): Promise<void>;
  /** Calls `listener` with a snapshot before it returns, then with each change in order. The result stops it. */
  watch(listener: (change: WatchEvent) => void): () => void;
  /** Rejects before the first byte if there is no such log. Aborting ends the stream without an error. */
  logs(request: LogRequest, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>>;
  exec(target: ContainerAddress, command: readonly string[], options: SessionOptions): Promise<Session>;
  attach(target: ContainerAddress, options: SessionOptions): Promise<Session>;
  /** A TCP connection to the pod's own loopback. Each direction closes separately. */
  connect(uid: string, port: number): Promise<Duplex>;
  /** A byte stream to the router of a pod that has `network.cluster` and a sandbox. It carries the pod's link to the cluster. */
  connectNetwork?(uid: string): Promise<Duplex>;
  /** Running containers only. Empty without the `stats` feature. */
  stats(): Promise<readonly PodUsage[]>;
  /** What the backend can hold. A resource that it cannot tell is left out, never zero. */
  capacity(): Promise<ResourceList>;
  /** As of the last `capacity`. */
  machines?(): MachineFacts;
  allocationUse?(): readonly AllocationUse[];
  /** Resolves once the backend has been asked about the pods, or has turned out to be unreachable. Never rejects. */
  catchUp?(): Promise<void>;
  /** Cheap enough to ask every few seconds. Never rejects. */
  health(): Promise<Health>;
  /** Lets go of connections, timers and files. Pods keep running. */
  close(): Promise<void>;
}
