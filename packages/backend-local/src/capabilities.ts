import type { Capabilities, Feature } from "@podferry/core";
import { type Gaps, gapsOf } from "@podferry/core/admission";
import type { HostSupport } from "./launchers/launcher.ts";
import type { LauncherName } from "./options.ts";

interface CapabilityInputs extends HostSupport {
  readonly trusted: boolean;
  readonly gpus?: boolean;
  readonly root?: boolean;
  readonly sharesNetwork?: boolean;
}

const EVERY_LAUNCHER: readonly Feature[] = [
  "liveLogs",
  "attach",
  "interactive",
  "stopSignal",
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

const NATIVE = "set backend.launcher to native";

const EVERY_GAP: Gaps = {
  ...gapsOf(
    ["cpuLimit", "memoryLimit", "addCapabilities", "shareProcessNamespace", "imageVolumes"],
    `this launcher cannot; ${NATIVE}`,
  ),
  ...gapsOf(["privileged", "seccomp", "sysctls"], "containers are unprivileged processes; use the docker backend"),
  ...gapsOf(["gpus"], "the local backend does not allot GPUs; use the docker backend or a batch system"),
  ...gapsOf(
    ["images"],
    "commands come from the host, as backend.launcher or the podferry.io/host-programs annotation asks",
  ),
  ...gapsOf(["podNetwork"], "pods share the machine's; podferry doctor says why"),
  ...gapsOf(["runAsUser", "fsGroup"], `containers run as podferry's own account; ${NATIVE}`),
};

const NO_CGROUP = gapsOf(["cpuLimit"], "they hold only where a cgroup is delegated to podferry");

const OWN_GAPS: Readonly<Record<LauncherName, Gaps>> = {
  native: {
    ...NO_CGROUP,
    ...gapsOf(
      ["fsGroup"],
      "the account has no subordinate ids: containers are in the group and can use the volumes, but files show their own group",
    ),
  },
  apptainer: NO_CGROUP,
  bubblewrap: {},
  plain: {
    ...gapsOf(WITH_NAMESPACES, "the plain launcher isolates nothing; install bubblewrap, or use the docker backend"),
    ...gapsOf(["exec"], "the plain launcher has no PID namespace; install bubblewrap, or set security.trustPods"),
  },
};

function ownFeatures(launcher: LauncherName, { trusted, root, ids, limitsCpu }: CapabilityInputs): readonly Feature[] {
  const withImages: Feature[] = [
    ...WITH_NAMESPACES,
    "images",
    "memoryLimit",
    ...(limitsCpu ? ["cpuLimit" as const] : []),
  ];
  switch (launcher) {
    case "plain":
      return trusted ? ["exec"] : [];
    case "bubblewrap":
      return root ? [...WITH_NAMESPACES, "runAsUser", "fsGroup"] : [...WITH_NAMESPACES, "runAsUser"];
    case "apptainer":
      return withImages;
    case "native":
      return [
        ...withImages,
        "runAsUser",
        "addCapabilities",
        "shareProcessNamespace",
        "imageVolumes",
        ...(ids === "real" ? ["fsGroup" as const] : []),
      ];
  }
}

/** Runs nothing, so it can describe another machine. */
export function localCapabilities(launcher: LauncherName, inputs: CapabilityInputs): Capabilities {
  const supports = [...EVERY_LAUNCHER, ...ownFeatures(launcher, inputs)];
  const hasOwnNetwork = launcher !== "plain" && !inputs.sharesNetwork;
  if (hasOwnNetwork) supports.push("podNetwork");
  if (inputs.gpus) supports.push("gpus");
  const gaps = Object.entries({ ...EVERY_GAP, ...OWN_GAPS[launcher] });
  return {
    supports,
    gaps: Object.fromEntries(gaps.filter(([feature]) => !supports.includes(feature as Feature))),
    podIp: hasOwnNetwork ? "own" : "host",
  };
}
