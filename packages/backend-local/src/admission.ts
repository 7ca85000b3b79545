import type { Admission, Pod } from "@podferry/core";
import { containersOf } from "@podferry/core/spec";
import { type LauncherName, runsImages } from "./options.ts";
import { canAdd } from "./rootless/identity.ts";
import { checkPorts } from "./sandbox/ports.ts";
import { isRoot } from "./user.ts";

/** What the capabilities are too coarse to say. */
export async function admitLocally(
  pod: Pod,
  others: readonly Pod[],
  launcher: LauncherName,
  sharesNetwork: boolean,
): Promise<Admission> {
  const ports = await checkPorts(pod, others, sharesNetwork);
  const [refusals, warnings] = [[...ports.refusals], [...ports.warnings]];
  for (const { field, container } of runsImages(launcher) ? [] : containersOf(pod)) {
    if (container.command?.length || container.args?.length) continue;
    const message =
      "the image's entrypoint is unknown, as commands come from the host; set command, or use another launcher";
    refusals.push({ field: `${field}.command`, message });
  }
  for (const { field, container } of launcher === "native" ? containersOf(pod) : []) {
    const beyond = container.securityContext?.capabilities?.add?.filter((name) => !canAdd(name)) ?? [];
    const message = `only the capabilities of containerd's default set can be added without root, not ${beyond.join(", ")}`;
    if (beyond.length > 0) warnings.push({ field: `${field}.securityContext.capabilities.add`, message });
  }
  if (pod.spec.hostPID && launcher !== "plain")
    refusals.push({
      field: "spec.hostPID",
      message: "each container has its own PID namespace; use the plain launcher",
    });
  if (pod.spec.securityContext?.supplementalGroups?.length && launcher === "bubblewrap" && !isRoot())
    warnings.push({
      field: "spec.securityContext.supplementalGroups",
      message: "only root can add groups; the containers keep those of podferry's account",
    });
  return { refusals, warnings };
}
