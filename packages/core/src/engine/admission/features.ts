import type { Capabilities, Feature, LifecycleFeature } from "../../contracts/index.ts";
import { containersOf, isAutomaticTokenVolume } from "../spec/containers.ts";
import { parseQuantity } from "../spec/quantity.ts";
import { each, type FieldFinder, inAny, inContainers, inSecurity, inSpec, inVolumes } from "./findings.ts";

/** With a kind of GPU, such as `a100`, a label of the node. A pod chooses that kind by its `nodeSelector`. */
export const GPU_KIND_PREFIX = "gpu.podferry.io/";
export const GPU_RESOURCES: readonly string[] = ["nvidia.com/gpu", "amd.com/gpu"];

interface FeatureRule {
  /** Completes "this backend does not support …". */
  readonly summary: string;
  /** What happens to a pod that uses the feature where it is lacking, unless the backend says otherwise. */
  readonly action: "warn" | "refuse";
  /** Left out where no pod field asks for the feature. */
  readonly fields?: FieldFinder;
}

function warn(summary: string, fields?: FieldFinder): FeatureRule {
  return { summary, action: "warn", fields };
}

function refuse(summary: string, fields?: FieldFinder): FeatureRule {
  return { summary, action: "refuse", fields };
}

export const FEATURES: Readonly<Record<Feature, FeatureRule>> = {
  sidecars: refuse("native sidecars", (pod) =>
    containersOf(pod)
      .filter(({ role }) => role === "sidecar")
      .map(({ field }) => `${field}.restartPolicy`),
  ),
  restarts: warn(
    "container restarts",
    inAny(
      inSpec((spec) => ({ restartPolicy: spec.restartPolicy !== "Never" })),
      inSpec((spec) =>
        each("containers", spec.containers, "restartPolicy", (c) => (c.restartPolicy ?? "Never") !== "Never"),
      ),
      inContainers((c) => ({ restartPolicyRules: c.restartPolicyRules?.length })),
    ),
  ),
  probes: warn(
    "probes",
    inContainers(({ startupProbe, livenessProbe, readinessProbe }) => ({
      startupProbe,
      livenessProbe,
      readinessProbe,
    })),
  ),
  hooks: warn(
    "lifecycle hooks",
    inContainers((c) => ({ "lifecycle.postStart": c.lifecycle?.postStart, "lifecycle.preStop": c.lifecycle?.preStop })),
  ),
  readinessGates: warn(
    "readiness gates",
    inSpec((spec) => ({ readinessGates: spec.readinessGates?.length })),
  ),
  podUpdates: warn("changes to a running pod"),
  ephemeralContainers: refuse(
    "ephemeral containers, for kubectl debug",
    inSpec((spec) => ({ ephemeralContainers: spec.ephemeralContainers?.length })),
  ),

  images: warn("container images", () => ["spec.containers[0].image"]),
  pidNamespace: warn("running the command as PID 1"),
  shareProcessNamespace: refuse(
    "a process namespace shared by the pod",
    inSpec(({ shareProcessNamespace }) => ({ shareProcessNamespace })),
  ),
  terminationMessage: warn(
    "termination message files",
    inContainers((c) => ({
      terminationMessagePath: c.terminationMessagePath && c.terminationMessagePath !== "/dev/termination-log",
    })),
  ),
  stopSignal: warn(
    "a container's own stop signal",
    inContainers((c) => ({ "lifecycle.stopSignal": c.lifecycle?.stopSignal })),
  ),
  interactive: warn(
    "a container's stdin and TTY",
    inContainers(({ stdin, tty }) => ({ stdin, tty })),
  ),
  cpuLimit: warn(
    "CPU limits",
    inContainers((c) => ({ "resources.limits.cpu": c.resources?.limits?.cpu })),
  ),
  memoryLimit: warn(
    "memory limits",
    inContainers((c) => ({ "resources.limits.memory": c.resources?.limits?.memory })),
  ),
  gpus: refuse(
    "GPUs",
    inContainers((c) =>
      Object.fromEntries(
        GPU_RESOURCES.map((name) => [`resources.limits.${name}`, parseQuantity(c.resources?.limits?.[name] ?? 0) > 0]),
      ),
    ),
  ),

  volumeMounts: refuse(
    "volume mounts",
    inContainers((c) => each("volumeMounts", c.volumeMounts, "", (m) => !isAutomaticTokenVolume(m.name))),
  ),
  liveVolumes: warn("live updates of ConfigMap, Secret and downward API volumes"),
  memoryVolumes: warn(
    "memory-backed emptyDir volumes",
    inVolumes((v) => ({ "emptyDir.medium": v.emptyDir?.medium === "Memory" })),
  ),
  volumeSizeLimits: warn(
    "an emptyDir's size limit",
    inVolumes((v) => ({ "emptyDir.sizeLimit": parseQuantity(v.emptyDir?.sizeLimit ?? 0) > 0 })),
  ),
  hostPath: refuse(
    "hostPath volumes",
    inVolumes(({ hostPath }) => ({ hostPath })),
  ),
  persistentVolumeClaims: refuse(
    "PersistentVolumeClaims",
    inVolumes(({ persistentVolumeClaim }) => ({ persistentVolumeClaim })),
  ),
  imageVolumes: refuse(
    "image volumes",
    inVolumes(({ image }) => ({ image })),
  ),

  podNetwork: warn("a network for each pod"),
  hostname: warn(
    "the pod's own host name",
    inSpec(({ hostname, hostnameOverride, subdomain, setHostnameAsFQDN }) => ({
      hostname,
      hostnameOverride,
      subdomain,
      setHostnameAsFQDN,
    })),
  ),
  hostAliases: warn(
    "host aliases",
    inSpec((spec) => ({ hostAliases: spec.hostAliases?.length })),
  ),
  dnsConfig: warn(
    "the pod's own DNS settings",
    inSpec((spec) => ({ dnsConfig: Object.keys(spec.dnsConfig ?? {}).length })),
  ),
  hostPorts: refuse(
    "host ports",
    inContainers((c) => each("ports", c.ports, "hostPort", (port) => port.hostPort)),
  ),

  runAsUser: warn(
    "running as another user or group",
    inSecurity((s) => ({
      runAsUser: s.runAsUser !== undefined,
      runAsGroup: s.runAsGroup !== undefined,
      supplementalGroups: s.supplementalGroups?.length,
    })),
  ),
  fsGroup: warn(
    "fsGroup",
    inSecurity((s) => ({ fsGroup: s.fsGroup !== undefined })),
  ),
  addCapabilities: warn(
    "adding Linux capabilities",
    inSecurity((s) => ({ "capabilities.add": s.capabilities?.add?.length })),
  ),
  dropCapabilities: warn(
    "dropping Linux capabilities",
    inSecurity((s) => ({ "capabilities.drop": s.capabilities?.drop?.length })),
  ),
  readOnlyRootFilesystem: warn(
    "a read-only root file system",
    inSecurity(({ readOnlyRootFilesystem }) => ({ readOnlyRootFilesystem })),
  ),
  noPrivilegeEscalation: warn(
    "forbidding privilege escalation",
    inSecurity((s) => ({ allowPrivilegeEscalation: s.allowPrivilegeEscalation === false })),
  ),
  seccomp: warn(
    "the default seccomp profile",
    inSecurity((s) => ({ seccompProfile: s.seccompProfile?.type === "RuntimeDefault" })),
  ),
  sysctls: refuse(
    "sysctls",
    inSecurity((s) => ({ sysctls: s.sysctls?.length })),
  ),
  privileged: refuse(
    "privileged containers",
    inSecurity(({ privileged }) => ({ privileged })),
  ),
  hostNamespaces: refuse(
    "the host's namespaces",
    inSpec(({ hostNetwork, hostPID, hostIPC }) => ({ hostNetwork, hostPID, hostIPC })),
  ),

  liveLogs: warn("logs while the pod runs"),
  exec: refuse("exec"),
  attach: refuse("attach"),
  portForward: refuse("port forwarding"),
  stats: warn("resource usage figures"),
};

const ENGINE_FEATURES: readonly LifecycleFeature[] = [
  "sidecars",
  "restarts",
  "probes",
  "hooks",
  "readinessGates",
  "podUpdates",
  "ephemeralContainers",
];

/** What a provider offers when the engine runs on a runtime with these capabilities. */
export function withEngineFeatures(capabilities: Capabilities): Capabilities {
  const { supports } = capabilities;
  const ofVolumes: Feature[] = supports.includes("volumeMounts") ? ["liveVolumes", "volumeSizeLimits"] : [];
  return { ...capabilities, supports: [...new Set([...ENGINE_FEATURES, ...supports, ...ofVolumes])] };
}

export function describeGap(capabilities: Capabilities, feature: Feature): string {
  const why = capabilities.gaps?.[feature]?.why;
  return `this backend does not support ${FEATURES[feature].summary}${why ? `: ${why}` : ""}`;
}

export type Gaps = NonNullable<Capabilities["gaps"]>;

export function gapsOf(features: readonly Feature[], why: string, how?: { readonly action: "warn" }): Gaps {
  return Object.fromEntries(features.map((feature) => [feature, { why, ...how }]));
}
