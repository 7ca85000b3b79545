import type { Capabilities, Feature } from "@podferry/core";
import { gapsOf } from "@podferry/core/admission";

const ALWAYS: readonly Feature[] = [
  "images",
  "pidNamespace",
  "shareProcessNamespace",
  "stopSignal",
  "interactive",
  "cpuLimit",
  "memoryLimit",
  "gpus",
  "podNetwork",
  "hostname",
  "hostAliases",
  "dnsConfig",
  "hostPorts",
  "runAsUser",
  "fsGroup",
  "addCapabilities",
  "dropCapabilities",
  "readOnlyRootFilesystem",
  "noPrivilegeEscalation",
  "seccomp",
  "sysctls",
  "privileged",
  "hostNamespaces",
  "liveLogs",
  "exec",
  "attach",
  "portForward",
  "stats",
];

const WITH_SHARED_FILES: readonly Feature[] = [
  "volumeMounts",
  "memoryVolumes",
  "hostPath",
  "persistentVolumeClaims",
  "terminationMessage",
];

export const UNSHARED_FILES_FIX = "run podferry on the Docker host, with stateDir at the same path for both";

export function dockerCapabilities(seesStateDir: boolean, seesMemory = true): Capabilities {
  const supports = [...ALWAYS, ...WITH_SHARED_FILES];
  if (seesStateDir && seesMemory) return { supports, podIp: "own" };
  if (seesStateDir) {
    const gaps = { memoryVolumes: { why: "the Docker daemon cannot see podferry's /dev/shm" } };
    return { supports: supports.filter((feature) => feature !== "memoryVolumes"), gaps, podIp: "own" };
  }
  const why = `the Docker daemon cannot see podferry's files: ${UNSHARED_FILES_FIX}`;
  return { supports: ALWAYS, gaps: gapsOf(WITH_SHARED_FILES, why), podIp: "own" };
}
