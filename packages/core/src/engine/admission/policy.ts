import type { Finding, Pod, Settings } from "../../contracts/index.ts";
import { isWithin } from "../resolve/paths.ts";
import { mountedVolumes } from "../spec/containers.ts";
import { FEATURES } from "./features.ts";
import { inContainers, inSecurity } from "./findings.ts";

/** What Kubernetes' baseline Pod Security Standard lets a container add. Others, such as SYS_ADMIN, amount to privilege. */
const BASELINE_CAPABILITIES = new Set(
  "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT".split(
    " ",
  ),
);

const privilegedFields = inSecurity((s) => ({
  privileged: s.privileged,
  "capabilities.add": s.capabilities?.add?.some(
    (name) => !BASELINE_CAPABILITIES.has(name.toUpperCase().replace(/^CAP_/, "")),
  ),
  seccompProfile: s.seccompProfile?.type === "Unconfined",
}));

/** The baseline standard forbids these too: podferry makes the call, so it would reach whatever podferry can. */
const handlerHosts = inContainers(({ startupProbe, livenessProbe, readinessProbe, lifecycle }) => {
  const hooks = { "lifecycle.postStart": lifecycle?.postStart, "lifecycle.preStop": lifecycle?.preStop };
  return Object.fromEntries(
    Object.entries({ startupProbe, livenessProbe, readinessProbe, ...hooks }).flatMap(([name, handler]) => [
      [`${name}.httpGet.host`, handler?.httpGet?.host],
      [`${name}.tcpSocket.host`, handler?.tcpSocket?.host],
    ]),
  );
});

export const OWN_ADDRESS_ONLY =
  "a probe or hook may call only the pod's own address; remove the host, or set security.trustPods in podferry's config";

export function claimPath(pod: Pod, claimName: string, { volumes }: Settings): string | undefined {
  return volumes.claims[`${pod.metadata.namespace}/${claimName}`];
}

function volumeRefusals(pod: Pod, settings: Settings): Finding[] {
  return mountedVolumes(pod).flatMap(({ volume: { hostPath, persistentVolumeClaim: claim }, field }) => {
    if (hostPath && !settings.security.allowedHostPaths.some((allowed) => isWithin(allowed, hostPath.path))) {
      return [
        {
          field: `${field}.hostPath`,
          message: `${hostPath.path} is not under security.allowedHostPaths in podferry's config`,
        },
      ];
    }
    if (claim && claimPath(pod, claim.claimName, settings) === undefined) {
      const message = `claim ${pod.metadata.namespace}/${claim.claimName} has no path under volumes.claims in podferry's config`;
      return [{ field: `${field}.persistentVolumeClaim`, message }];
    }
    return [];
  });
}

/** What the site's config forbids, whatever the backend could do. */
export function policyRefusals(pod: Pod, settings: Settings): Finding[] {
  const unless = (key: "allowPrivileged" | "allowHostNamespaces", fields: readonly string[] = []): Finding[] =>
    settings.security[key]
      ? []
      : fields.map((field) => ({ field, message: `this needs security.${key} in podferry's config` }));
  return [
    ...unless("allowPrivileged", privilegedFields(pod)),
    ...unless("allowHostNamespaces", FEATURES.hostNamespaces.fields?.(pod)),
    ...(settings.security.trustPods ? [] : handlerHosts(pod)).map((field) => ({ field, message: OWN_ADDRESS_ONLY })),
    ...volumeRefusals(pod, settings),
  ];
}

/** What an update would bring in past admission. Not every update has been through an API server. */
export function newRefusals(before: Pod, after: Pod, settings: Settings): Finding[] {
  const known = new Set(policyRefusals(before, settings).map(({ field }) => field));
  return policyRefusals(after, settings).filter(({ field }) => !known.has(field));
}
