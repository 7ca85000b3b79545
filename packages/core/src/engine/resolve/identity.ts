import type { Container, InstanceSpec, Pod } from "../../contracts/index.ts";
import { podLabel } from "../text.ts";
import { ConfigError } from "./config-error.ts";

export function hostnameOf({ metadata, spec }: Pod): string {
  return spec.hostnameOverride || (spec.hostname || metadata.name).slice(0, 63).replace(/[-.]+$/, "");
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
