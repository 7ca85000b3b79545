import type { Pod, SandboxSpec } from "@podferry/core";
import { ANY_ADDRESS, hostPortsOf } from "@podferry/network/holder";
import type Docker from "dockerode";
import { podLabels } from "./labels.ts";

/** While it waits, the shell reaps the orphans that it inherits. It outlives a `killall sleep` in the pod. */
const PAUSE = ["sh", "-c", "while sleep 2147483647 || [ $? -gt 128 ]; do :; done"];

/** For the container that is on Docker's network. */
export function publishing(
  pod: Pod,
): Pick<Docker.ContainerCreateOptions, "ExposedPorts"> & Pick<Docker.HostConfig, "PortBindings"> {
  const PortBindings: Record<string, Docker.PortBinding[]> = {};
  for (const { address, port, podPort, protocol } of pod.spec.hostNetwork ? [] : hostPortsOf(pod)) {
    const key = `${podPort}/${protocol.toLowerCase()}`;
    const binding = { HostIp: address === ANY_ADDRESS ? "" : address, HostPort: String(port) };
    PortBindings[key] = [...(PortBindings[key] ?? []), binding];
  }
  return { PortBindings, ExposedPorts: Object.fromEntries(Object.keys(PortBindings).map((port) => [port, {}])) };
}

/** With `heldIp` the sandbox gets no network from Docker, since a holder gives it one with that address. */
export function sandboxOptions(
  { pod, hostname, hostnames }: SandboxSpec,
  network: string,
  heldIp?: string,
): Docker.ContainerCreateOptions {
  const { hostNetwork, hostIPC, hostAliases = [], securityContext } = pod.spec;
  const { PortBindings, ExposedPorts }: ReturnType<typeof publishing> = heldIp ? {} : publishing(pod);
  const hosts = [...(heldIp ? [{ ip: heldIp, hostnames: [hostnames.join(" ")] }] : []), ...hostAliases];
  // Docker's own line in /etc/hosts has the two together, and then the first alone.
  const domain = hostnames[0]?.slice(hostname.length + 1);
  const sysctls = (securityContext?.sysctls ?? []).map(({ name, value }) => [name.replaceAll("/", "."), value]);
  return {
    Entrypoint: PAUSE,
    User: "65535:65535",
    StopSignal: "SIGKILL",
    Hostname: hostNetwork ? undefined : hostname,
    Labels: podLabels(pod),
    Domainname: hostNetwork ? undefined : domain,
    ExposedPorts,
    HostConfig: {
      NetworkMode: hostNetwork ? "host" : heldIp ? "none" : network,
      IpcMode: hostIPC ? "host" : "shareable",
      ExtraHosts: hosts.flatMap(({ ip, hostnames: names = [] }) => names.map((name) => `${name}:${ip}`)),
      PortBindings,
      Sysctls: Object.fromEntries(sysctls),
      Init: false,
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges"],
      LogConfig: { Type: "none", Config: {} },
    },
  };
}
