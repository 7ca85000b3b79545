import type { Container, InstanceSpec, Pod, PodInput, SandboxSpec } from "../../contracts/index.ts";
import { podLabel } from "../text.ts";
import { ConfigError } from "./config-error.ts";

const MAX_HOSTNAME_LENGTH = 64;

export function hostnamesOf({ pod, network }: PodInput): Pick<SandboxSpec, "hostname" | "hostnames"> {
  const { metadata, spec } = pod;
  if (spec.hostnameOverride) return { hostname: spec.hostnameOverride, hostnames: [spec.hostnameOverride] };
  const short = (spec.hostname || metadata.name).slice(0, 63).replace(/[-.]+$/, "");
  if (!spec.subdomain) return { hostname: short, hostnames: [short] };
  const fqdn = `${short}.${spec.subdomain}.${metadata.namespace}.svc.${network?.cluster?.domain ?? "cluster.local"}`;
  return { hostname: spec.setHostnameAsFQDN ? fqdn : short, hostnames: [fqdn, short] };
}

/** In the kubelet's words. */
export function hostnameProblem(hostname: string): string | undefined {
  if (hostname.length <= MAX_HOSTNAME_LENGTH) return undefined;
  const limit = `${MAX_HOSTNAME_LENGTH} characters is the max, ${hostname.length} characters requested`;
  return `failed to construct FQDN from pod hostname and cluster domain, FQDN ${hostname} is too long (${limit})`;
}

export function securityOf(pod: Pod, container: Container): InstanceSpec["security"] {
  const { runAsUser, runAsGroup, runAsNonRoot, seccompProfile, fsGroup, supplementalGroups } =
    pod.spec.securityContext ?? {};
  const groups = [...new Set([...(fsGroup === undefined ? [] : [fsGroup]), ...(supplementalGroups ?? [])])];
  return { runAsUser, runAsGroup, runAsNonRoot, seccompProfile, ...container.securityContext, groups };
}

/** `defaultUser` is the one that runs the command unless `runAsUser` is given and honoured. */
export function verifyNonRoot(pod: Pod, container: Container, defaultUser: string, honoursRunAsUser: boolean): void {
  const { runAsNonRoot, runAsUser } = securityOf(pod, container);
  if (!runAsNonRoot) return;
  const where = `(pod: "${podLabel(pod.metadata)}", container: ${container.name})`;
  if (runAsUser === 0) throw new ConfigError(`container's runAsUser breaks non-root policy ${where}`);
  if (runAsUser !== undefined && honoursRunAsUser) return;
  const [user = ""] = defaultUser.split(":");
  if (/^0*$/.test(user)) throw new ConfigError(`container has runAsNonRoot and image will run as root ${where}`);
  if (!/^\d+$/.test(user)) {
    throw new ConfigError(
      `container has runAsNonRoot and image has non-numeric user (${user}), cannot verify user is non-root ${where}`,
    );
  }
}
