import type { Finding, Pod, Settings } from "../../contracts/index.ts";
import { isWithin } from "../resolve/paths.ts";
import { mountedVolumes } from "../spec/containers.ts";
import { FEATURES } from "./features.ts";
import { inSecurity } from "./findings.ts";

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
    ...volumeRefusals(pod, settings),
  ];
}
