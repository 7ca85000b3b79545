import type { Container } from "../../contracts/index.ts";
import { parseQuantity } from "../spec/quantity.ts";
import { GPU_RESOURCES } from "./features.ts";
import { each, type FieldFinder, inAny, inContainers, inSecurity, inSpec, inVolumes, type Uses } from "./findings.ts";
import { unknownFields } from "./unknown-fields.ts";

interface Limit {
  readonly action: "warn" | "refuse";
  readonly message: string;
  readonly fields: FieldFinder;
}

const VOLUME_KEYS = [
  "name",
  "emptyDir",
  "configMap",
  "secret",
  "downwardAPI",
  "projected",
  "hostPath",
  "persistentVolumeClaim",
  "image",
];
const RESOURCES = ["cpu", "memory", "ephemeral-storage", ...GPU_RESOURCES];

function propagation({ volumeMounts }: Container, mode: string): Uses {
  return each("volumeMounts", volumeMounts, "mountPropagation", (mount) => mount.mountPropagation === mode);
}

/** What no backend honours. */
export const LIMITS: readonly Limit[] = [
  {
    action: "refuse",
    message:
      "podferry does not support this kind of volume; use emptyDir, configMap, secret, downwardAPI, projected, hostPath, image or a claim",
    fields: inVolumes((volume) => ({
      ...Object.fromEntries(Object.entries(volume).filter(([key]) => !VOLUME_KEYS.includes(key))),
      "emptyDir.medium": volume.emptyDir?.medium?.startsWith("HugePages"),
      ...each(
        "projected.sources",
        volume.projected?.sources,
        "clusterTrustBundle",
        (source) => source.clusterTrustBundle,
      ),
      ...each("projected.sources", volume.projected?.sources, "podCertificate", (source) => source.podCertificate),
    })),
  },
  {
    action: "refuse",
    message: "podferry does not support this field; remove it",
    fields: inAny(
      inSpec((spec) => ({
        resourceClaims: spec.resourceClaims?.length,
        hostUsers: spec.hostUsers === false,
        "os.name": spec.os?.name === "windows",
      })),
      inContainers((c) => ({
        volumeDevices: c.volumeDevices?.length,
        ...each("env", c.env, "valueFrom.fileKeyRef", (variable) => variable.valueFrom?.fileKeyRef),
        ...propagation(c, "Bidirectional"),
        ...each("volumeMounts", c.volumeMounts, "recursiveReadOnly", (mount) => mount.recursiveReadOnly === "Enabled"),
        ...each("restartPolicyRules", c.restartPolicyRules, "action", (rule) => rule.action !== "Restart"),
      })),
    ),
  },
  {
    action: "refuse",
    message: "podferry cannot provide this resource; remove it",
    fields: inContainers((c) =>
      Object.fromEntries(
        Object.entries(c.resources?.limits ?? {}).map(([name, amount]) => [
          `resources.limits.${name}`,
          !RESOURCES.includes(name) && parseQuantity(amount) > 0,
        ]),
      ),
    ),
  },
  {
    action: "warn",
    message: "podferry does not enforce this limit",
    fields: inAny(
      inSpec((spec) => ({ "resources.limits": Object.keys(spec.resources?.limits ?? {}).length })),
      inContainers((c) => ({ "resources.limits.ephemeral-storage": c.resources?.limits?.["ephemeral-storage"] })),
    ),
  },
  {
    action: "warn",
    message: "podferry does not apply this field",
    fields: inAny(
      inSpec(({ runtimeClassName, dnsPolicy, hostNetwork }) => ({
        runtimeClassName,
        dnsPolicy: hostNetwork && dnsPolicy === "ClusterFirstWithHostNet",
      })),
      inSecurity((s) => ({
        seLinuxOptions: Object.keys(s.seLinuxOptions ?? {}).length,
        appArmorProfile: s.appArmorProfile,
        "seccompProfile.localhostProfile": s.seccompProfile?.type === "Localhost",
        procMount: s.procMount === "Unmasked",
        supplementalGroupsPolicy: s.supplementalGroupsPolicy === "Strict",
      })),
      inContainers((c) => propagation(c, "HostToContainer")),
    ),
  },
  {
    action: "warn",
    message: "podferry does not know this field, which is newer than Kubernetes 1.34, and does not apply it",
    fields: unknownFields,
  },
];
