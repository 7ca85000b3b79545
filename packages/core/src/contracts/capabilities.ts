/** What the engine gives to every container runtime. Only a provider without the engine can lack these. */
export type LifecycleFeature =
  "sidecars" | "restarts" | "probes" | "hooks" | "readinessGates" | "podUpdates" | "ephemeralContainers";

export type ContainerFeature =
  /** Files, entrypoint, environment and user come from the image. Without it, commands come from the host. */
  | "images"
  /** The command is PID 1 of a namespace of its own. */
  | "pidNamespace"
  | "shareProcessNamespace"
  | "terminationMessage"
  /** A container's `lifecycle.stopSignal`. */
  | "stopSignal"
  /** A container's `stdin` and `tty`. */
  | "interactive"
  | "cpuLimit"
  | "memoryLimit"
  | "gpus";

export type VolumeFeature =
  | "volumeMounts"
  | "liveVolumes"
  | "memoryVolumes"
  | "volumeSizeLimits"
  | "hostPath"
  | "persistentVolumeClaims"
  | "imageVolumes";

export type NetworkFeature =
  /** Its own loopback, ports and address. */
  "podNetwork" | "hostname" | "hostAliases" | "dnsConfig" | "hostPorts";

export type SecurityFeature =
  /** `runAsUser`, `runAsGroup` and `supplementalGroups`. */
  | "runAsUser"
  | "fsGroup"
  | "addCapabilities"
  | "dropCapabilities"
  | "readOnlyRootFilesystem"
  | "noPrivilegeEscalation"
  | "seccomp"
  | "sysctls"
  | "privileged"
  | "hostNamespaces";

export type OperationFeature = "liveLogs" | "exec" | "attach" | "portForward" | "stats";

export type Feature =
  LifecycleFeature | ContainerFeature | VolumeFeature | NetworkFeature | SecurityFeature | OperationFeature;

/** Plain JSON. A feature that is not listed is lacking, so adding a feature never overstates an older backend. */
export interface Capabilities {
  readonly supports: readonly Feature[];
  /** For a lacking feature: the reason and remedy to show, and an action other than the feature's usual one. */
  readonly gaps?: { readonly [Name in Feature]?: { readonly why: string; readonly action?: "warn" | "refuse" } };
  /** `own`: each pod has its own network. `host`: pods share their machine's. `none`: unknown. */
  readonly podIp: "own" | "host" | "none";
}

/** A pod field that will not be honoured. */
export interface Finding {
  /** Such as `spec.containers[0].securityContext.privileged`. */
  readonly field: string;
  /** Why not, and what to do. */
  readonly message: string;
}

export interface Admission {
  readonly refusals: readonly Finding[];
  readonly warnings: readonly Finding[];
}
