import { createSocket } from "node:dgram";
import { createServer, isIPv4 } from "node:net";
import type { Admission, Finding, Pod } from "@podferry/core";
import { containersOf } from "@podferry/core/spec";
import { ANY_ADDRESS, collide, type HostPort, hostPortsOf } from "@podferry/network/holder";
import { errorCode } from "@podferry/system/files";

/** On the machine's network every declared port is one of the machine's. */
function machinePortsOf(pod: Pod, isShared: boolean): HostPort[] {
  if (!isShared) return hostPortsOf(pod);
  return containersOf(pod).flatMap(({ field, container }) =>
    (container.ports ?? []).map(({ containerPort: port, protocol = "TCP" }, index) => ({
      field: `${field}.ports[${index}]`,
      protocol,
      address: ANY_ADDRESS,
      port,
      podPort: port,
    })),
  );
}

/** The code of the error that binding the port gives, if any. */
function tryPort({ address, port, protocol }: HostPort): Promise<string | undefined> {
  return new Promise((resolve) => {
    const socket =
      protocol === "UDP"
        ? createSocket("udp4").bind(port, address)
        : createServer((peer) => peer.destroy()).listen(port, address);
    socket.once("listening", () => socket.close(() => resolve(undefined)));
    socket.once("error", (error) => socket.close(() => resolve(errorCode(error))));
  });
}

export async function checkPorts(pod: Pod, others: readonly Pod[], sharesNetwork: boolean): Promise<Admission> {
  const shares = ({ spec }: Pod): boolean => sharesNetwork || spec.hostNetwork === true;
  const isShared = shares(pod);
  const refusals: Finding[] = [];
  const warnings: Finding[] = [];
  const advice = `${isShared ? ", and the pod shares this machine's network" : ""}; choose another port`;
  for (const wanted of machinePortsOf(pod, isShared)) {
    const { port, protocol, address } = wanted;
    const field = `${wanted.field}.${isShared ? "containerPort" : "hostPort"}`;
    if (!isShared && (protocol === "SCTP" || !isIPv4(address))) {
      refusals.push({ field, message: "a host port must be TCP or UDP, on IPv4" });
      continue;
    }
    const holder = others.find((other) => machinePortsOf(other, shares(other)).some((taken) => collide(wanted, taken)));
    const problem = holder ? "EADDRINUSE" : await tryPort(wanted);
    const user = holder ? `pod ${holder.metadata.namespace}/${holder.metadata.name}` : "another process";
    if (problem === "EADDRINUSE") refusals.push({ field, message: `port ${port} is in use by ${user}${advice}` });
    if (problem === "EACCES")
      (isShared ? warnings : refusals).push({ field, message: `only root may listen on port ${port}${advice}` });
  }
  for (const { field, port, podPort } of isShared ? hostPortsOf(pod) : [])
    if (port !== podPort)
      refusals.push({ field: `${field}.hostPort`, message: `ports are not mapped here; set it to ${podPort}` });
  return { refusals, warnings };
}
