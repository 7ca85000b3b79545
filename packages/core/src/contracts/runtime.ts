import type { Duplex } from "node:stream";
import type { Admission, Capabilities } from "./capabilities.ts";
import type { Container, Pod, ResourceList, SecurityContext } from "./kubernetes.ts";
import type { PodNetwork } from "./network.ts";
import type { Health, Usage } from "./provider.ts";
import type { Session, SessionOptions } from "./session.ts";

/** UIDs and container names have been checked: both are safe as file names. */
export interface SandboxRef {
  readonly podUid: string;
  /** Rises when a lost sandbox is replaced. */
  readonly attempt: number;
}

export interface SandboxSpec {
  readonly ref: SandboxRef;
  readonly pod: Pod;
  readonly hostname: string;
  /** The names for the pod's own line in /etc/hosts, with its FQDN first if it has a `subdomain`. */
  readonly hostnames: readonly string[];
  readonly network?: PodNetwork;
  /** Private to the runtime and this pod. It exists, and is removed after `removePod`. */
  readonly dir: string;
}

export type SandboxResult =
  /** `warning` says what the pod's network lacks. */
  | { readonly outcome: "ready"; readonly ip: string; readonly warning?: string }
  | { readonly outcome: "failed"; readonly message: string };

/** One run of one container. */
export interface InstanceRef {
  readonly podUid: string;
  readonly container: string;
  /** The instance's `restartCount`. */
  readonly attempt: number;
}

/** The file or directory that was checked. It stays open until `start` returns, so nothing else can get its identity. */
export interface MountPin {
  readonly fd: number;
  /** `DEVICE:INODE`, in decimal. */
  readonly identity: string;
  /** The pod's field, for a runtime that must refuse. */
  readonly field: string;
}

export interface Mount {
  /** An existing file or directory on this machine, with `subPath` resolved. */
  readonly source: string;
  readonly target: string;
  readonly readOnly: boolean;
  /** Set where a running container could swap `source` for a link. Mount this, and never the path unchecked. */
  readonly pin?: MountPin;
}

export interface InstanceSpec {
  readonly ref: InstanceRef;
  readonly sandbox: SandboxSpec & { readonly ip: string };
  /** As declared. Prefer the resolved values below. */
  readonly container: Container;
  /** After `images.rewrite`. `id` is set if the runtime has an image store. */
  readonly image: { readonly name: string; readonly id?: string };
  /** With `$(VAR)` expanded. `command` replaces the entrypoint and drops the image's arguments. */
  readonly command?: readonly string[];
  readonly args?: readonly string[];
  /** Secret. The runtime adds the image's variables, `HOSTNAME`, `HOME` and `PATH` beneath these. */
  readonly env: ReadonlyMap<string, string>;
  /** Parents before children. With the `terminationMessage` feature, that file is among them. */
  readonly mounts: readonly Mount[];
  /** For an ephemeral container, with `shareProcessNamespace` among the features: the instance whose processes it is to see. */
  readonly target?: InstanceRef;
  /** The container's settings over the pod's. `groups` holds `fsGroup` and `supplementalGroups`. */
  readonly security: SecurityContext & { readonly groups: readonly number[] };
}

export interface StartedInstance {
  readonly outcome: "started";
  /** Shown as `containerID`, such as `docker://0a1b…`. */
  readonly id: string;
  readonly startedAtMs: number;
  /** Of its first process, where that is known. */
  readonly user?: ContainerUser;
}

export interface ContainerUser {
  readonly uid: number;
  readonly gid: number;
  readonly supplementalGroups: readonly number[];
}

export type StartResult =
  | StartedInstance
  /** The command could not be executed. That counts as a run, which ends as `StartError`. */
  | { readonly outcome: "failed"; readonly id: string; readonly message: string }
  /** No instance was made. The engine reports `CreateContainerError`, and tries the same attempt again later. */
  | { readonly outcome: "not-created"; readonly message: string };

export type Exit =
  | {
      readonly outcome: "exited";
      /** 128 + N after signal N. */
      readonly exitCode: number;
      readonly finishedAtMs: number;
      /** `StartError` is for a runtime that learns of it only after `start` has returned. */
      readonly reason?: "OOMKilled" | "StartError";
      readonly message?: string;
    }
  /** The instance is certainly gone, and so is its exit code. */
  | { readonly outcome: "lost" };

/** Output written at one time. It may hold many lines, and may begin or end within one. */
export interface LogChunk {
  readonly atMs: number;
  readonly data: Uint8Array;
}

export interface LogSelection {
  /** Keep reading until the instance has ended. */
  readonly follow: boolean;
  readonly tailLines?: number;
  /** A hint: the engine drops older lines itself. */
  readonly sinceMs?: number;
}

export interface RegistryCredential {
  readonly registry: string;
  readonly username: string;
  readonly password: string;
}

export interface ImageInfo {
  /** Shown as `imageID`. */
  readonly id: string;
  readonly sizeBytes?: number;
  /** The image's `USER`, for `runAsNonRoot`. */
  readonly user?: string;
}

/** The engine applies the pull policy, shares one pull between pods, and backs off. */
export interface ImageStore {
  /** Says that a name which is no registry reference, such as a path, is valid here. */
  accepts?(name: string): boolean;
  /** `credentials` are the pod's. A store should not show it an image that none of them would pull. */
  inspect(name: string, credentials?: readonly RegistryCredential[]): Promise<ImageInfo | undefined>;
  /** A rejection is shown as `ErrImagePull`. */
  pull(name: string, credential: RegistryCredential | undefined, signal: AbortSignal): Promise<ImageInfo>;
}

/**
 * Starts, watches and stops containers, and decides nothing. What is certain is returned as a value. A rejection means
 * "could not ask": the engine changes no status and asks again. Each call must work from its arguments alone in a new
 * process, since containers outlive podferry.
 */
export interface ContainerRuntime {
  /** The engine adds its own lifecycle features, and `liveVolumes` and `volumeSizeLimits` wherever there are `volumeMounts`. */
  readonly capabilities: Capabilities;
  readonly images?: ImageStore;
  /** With `memoryVolumes`: where those and Secret volumes go. Default: /dev/shm. */
  readonly memoryDir?: string;
  /** For a pod that is run another way, with capabilities of its own. Both must know all instances. */
  forPod?(pod: Pod): ContainerRuntime;
  /** Checks beyond the capabilities. `others` are the pods that have not ended. Calls never overlap. */
  admit?(pod: Pod, others: readonly Pod[]): Promise<Admission>;
  /** Idempotent by `ref`. */
  prepareSandbox(spec: SandboxSpec): Promise<SandboxResult>;
  /** For a sandbox that is ready, after podferry's start and after each update: follows `spec.network`. */
  syncNetwork?(spec: SandboxSpec & { readonly ip: string }): Promise<void>;
  /** Gives the provider its `connectNetwork`. */
  connectNetwork?(ref: SandboxRef): Promise<Duplex>;
  /** Resolves when the sandbox is certainly gone. Left out if that cannot happen. */
  waitSandbox?(ref: SandboxRef, signal: AbortSignal): Promise<void>;
  /** All instances have ended: free the network and whatever holds a secret, but keep the logs. Idempotent. */
  stopSandbox(ref: SandboxRef): Promise<void>;
  /** With `imageVolumes`: a directory with the image's files, which lasts until `stopSandbox`. Idempotent. */
  unpackImage?(sandbox: SandboxSpec, image: InstanceSpec["image"]): Promise<string>;
  /** Idempotent by `ref`: an instance's command runs at most once. */
  start(spec: InstanceSpec): Promise<StartResult>;
  /** What an interrupted `start` would have returned, or nothing if the command never ran. Starts nothing. */
  recover(ref: InstanceRef): Promise<StartResult | undefined>;
  /** Also for an instance that ended long ago. By then its log is whole. Rejects when aborted. */
  wait(ref: InstanceRef, signal: AbortSignal): Promise<Exit>;
  /** `stop` is `lifecycle.stopSignal`, else the image's, else SIGTERM. Does nothing to an instance that has ended. */
  signal(ref: InstanceRef, signal: "stop" | "kill"): Promise<void>;
  /** Aborting ends the stream without an error. */
  logs(ref: InstanceRef, selection: LogSelection, signal: AbortSignal): AsyncIterable<LogChunk>;
  /** Serves probes and hooks too, so it works even without the `exec` feature. Rejects if it cannot launch. */
  exec(ref: InstanceRef, command: readonly string[], options: SessionOptions): Promise<Session>;
  attach?(ref: InstanceRef, options: SessionOptions): Promise<Session>;
  /** Dials `host` as the pod would. Rejects with `code: "ECONNREFUSED"` or the like if the port does not answer. */
  connect(ref: SandboxRef, host: string, port: number): Promise<Duplex>;
  usage?(ref: InstanceRef): Promise<Usage | undefined>;
  /** Drops an old instance that has ended, with its log. Idempotent. */
  removeInstance(ref: InstanceRef): Promise<void>;
  /** Kills and removes all that is left of a pod. Idempotent. */
  removePod(podUid: string): Promise<void>;
  /** The pods for which this owner holds anything outside the state directory. Unknown ones are removed. */
  listPods?(): Promise<readonly string[]>;
  /** Empties a volume directory that podferry itself may not, because containers wrote to it as another user. */
  emptyDirectory?(path: string): Promise<void>;
  /** The bytes that such a directory uses, as `du -x` counts. Asked only when podferry itself cannot read all of it. */
  measureDirectory?(path: string): Promise<number>;
  /** Gives files of a volume to the pod's `fsGroup`, where podferry's own account cannot. It keeps their modes. */
  changeGroup?(paths: readonly string[], group: number): Promise<void>;
  capacity?(): Promise<ResourceList>;
  health?(): Promise<Health>;
  /** Containers keep running. */
  close?(): Promise<void>;
}
