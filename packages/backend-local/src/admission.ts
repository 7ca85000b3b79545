import { createSocket } from "node:dgram";
import { createServer } from "node:net";
import type { Admission, Finding, Pod } from "@podferry/core";
import { containersOf } from "@podferry/core/spec";
import { errorCode } from "@podferry/system/files";
import { type LauncherName, runsImages } from "./options.ts";
import { canAdd } from "./rootless/identity.ts";
import { isRoot } from "./user.ts";

interface DeclaredPort {
  readonly field: string;
  readonly port: number;
  readonly hostPort: number | undefined;
  readonly protocol: string;
}

function portsOf(pod: Pod): DeclaredPort[] {
  return containersOf(pod).flatMap(({ field, container }) =>
    (container.ports ?? []).map(({ containerPort, hostPort, protocol = "TCP" }, index) => ({
      field: `${field}.ports[${index}]`,
      port: containerPort,
      hostPort,
      protocol,
    })),
  );
}

/** The code of the error that binding the port gives, if any. */
function tryPort({ port, protocol }: DeclaredPort): Promise<string | undefined> {
  return new Promise((resolve) => {
    const socket =
      protocol === "UDP" ? createSocket("udp4").bind(port) : createServer((peer) => peer.destroy()).listen(port);
    socket.once("listening", () => socket.close(() => resolve(undefined)));
    socket.once("error", (error) => socket.close(() => resolve(errorCode(error))));
  });
}

async function checkPorts(pod: Pod, others: readonly Pod[]): Promise<Admission> {
  const refusals: Finding[] = [];
  const warnings: Finding[] = [];
  for (const declared of portsOf(pod)) {
    const { field, port, hostPort, protocol } = declared;
    const shared = "and pods share this machine's network; choose another port";
    const isSame = (other: DeclaredPort): boolean => other.port === port && other.protocol === protocol;
    const holder = others.find((other) => portsOf(other).some(isSame));
    const problem = holder ? "EADDRINUSE" : await tryPort(declared);
    const user = holder ? `pod ${holder.metadata.namespace}/${holder.metadata.name}` : "another process";
    if (problem === "EADDRINUSE")
      refusals.push({ field: `${field}.containerPort`, message: `port ${port} is in use by ${user}, ${shared}` });
    if (problem === "EACCES")
      warnings.push({ field: `${field}.containerPort`, message: `only root may listen on port ${port}, ${shared}` });
    if (hostPort && hostPort !== port)
      refusals.push({ field: `${field}.hostPort`, message: `ports are not mapped here; set it to ${port}` });
  }
  return { refusals, warnings };
}

/** What the capabilities are too coarse to say. */
export async function admitLocally(pod: Pod, others: readonly Pod[], launcher: LauncherName): Promise<Admission> {
  const ports = await checkPorts(pod, others);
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
