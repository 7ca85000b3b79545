import type { Capabilities, Feature } from "@podferry/core";
import type { LauncherName } from "./options.ts";

interface Circumstances {
  readonly trusted: boolean;
  readonly gpus?: boolean;
  readonly root?: boolean;
}

type Gaps = NonNullable<Capabilities["gaps"]>;

const EVERY_LAUNCHER: readonly Feature[] = [
  "liveLogs",
  "attach",
  "interactive",
  "portForward",
  "stats",
  "hostPorts",
  "hostNamespaces",
];

const WITH_NAMESPACES: readonly Feature[] = [
  "pidNamespace",
  "exec",
  "terminationMessage",
  "volumeMounts",
  "memoryVolumes",
  "hostPath",
  "persistentVolumeClaims",
  "hostname",
  "hostAliases",
  "dnsConfig",
  "dropCapabilities",
  "readOnlyRootFilesystem",
  "noPrivilegeEscalation",
];

function gapsOf(features: readonly Feature[], why: string): Gaps {
  return Object.fromEntries(features.map((feature) => [feature, { why }]));
}

const EVERY_GAP: Gaps = {
  ...gapsOf(["cpuLimit", "memoryLimit"], "local processes get no cgroup; use the docker backend to enforce limits"),
  ...gapsOf(
    ["addCapabilities", "privileged", "seccomp", "sysctls"],
    "local containers are unprivileged processes; use the docker backend",
  ),
  ...gapsOf(["gpus"], "the local backend does not allot GPUs; use the docker backend or a batch system"),
  ...gapsOf(["images"], "commands come from the host; set backend.launcher to apptainer to run images"),
  ...gapsOf(["shareProcessNamespace"], "a pod gets no PID namespace of its own; use the docker backend"),
  ...gapsOf(["runAsUser", "fsGroup"], "containers run as podferry's own account; use the docker backend"),
};

const PLAIN_GAPS: Gaps = {
  ...gapsOf(WITH_NAMESPACES, "the plain launcher isolates nothing; install bubblewrap, or use the docker backend"),
  ...gapsOf(["exec"], "the plain launcher has no PID namespace; install bubblewrap, or set security.trustPods"),
};

function ownFeatures(launcher: LauncherName, { trusted, root }: Circumstances): readonly Feature[] {
  switch (launcher) {
    case "plain":
      return trusted ? ["exec"] : [];
    case "bubblewrap":
      return root ? [...WITH_NAMESPACES, "runAsUser", "fsGroup"] : [...WITH_NAMESPACES, "runAsUser"];
    case "apptainer":
      return [...WITH_NAMESPACES, "images"];
  }
}

/** Runs nothing, so it can describe another machine. */
export function localCapabilities(launcher: LauncherName, circumstances: Circumstances): Capabilities {
  const supports = [...EVERY_LAUNCHER, ...ownFeatures(launcher, circumstances)];
  if (circumstances.gpus) supports.push("gpus");
  const gaps = Object.entries(launcher === "plain" ? { ...EVERY_GAP, ...PLAIN_GAPS } : EVERY_GAP);
  return {
    supports,
    gaps: Object.fromEntries(gaps.filter(([feature]) => !supports.includes(feature as Feature))),
    podIp: "host",
  };
}
