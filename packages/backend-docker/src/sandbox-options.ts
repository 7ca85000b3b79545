import type { Pod, SandboxSpec } from "@podferry/core";
import type Docker from "dockerode";
import { hostPorts } from "./admission.ts";
import { podLabels } from "./labels.ts";

/** While it waits, the shell reaps the orphans that it inherits. It outlives a `killall sleep` in the pod. */
const PAUSE = ["sh", "-c", "while sleep 2147483647 || [ $? -gt 128 ]; do :; done"];

function portBindings(pod: Pod): Record<string, Docker.PortBinding[]> {
  const bindings: Record<string, Docker.PortBinding[]> = {};
  for (const { hostIp, hostPort, containerPort, protocol } of pod.spec.hostNetwork ? [] : hostPorts(pod)) {
    const key = `${containerPort}/${protocol.toLowerCase()}`;
    bindings[key] = [...(bindings[key] ?? []), { HostIp: hostIp, HostPort: String(hostPort) }];
  }
  return bindings;
}

export function sandboxOptions({ pod, hostname }: SandboxSpec, network: string): Docker.ContainerCreateOptions {
  const { hostNetwork, hostIPC, hostAliases = [], securityContext } = pod.spec;
  const PortBindings = portBindings(pod);
  const sysctls = (securityContext?.sysctls ?? []).map(({ name, value }) => [name.replaceAll("/", "."), value]);
  return {
    Entrypoint: PAUSE,
    User: "65535:65535",
    StopSignal: "SIGKILL",
    Hostname: hostNetwork ? undefined : hostname,
    Labels: podLabels(pod),
    ExposedPorts: Object.fromEntries(Object.keys(PortBindings).map((port) => [port, {}])),
    HostConfig: {
      NetworkMode: hostNetwork ? "host" : network,
      IpcMode: hostIPC ? "host" : "shareable",
      ExtraHosts: hostAliases.flatMap(({ ip, hostnames = [] }) => hostnames.map((name) => `${name}:${ip}`)),
      PortBindings,
      Sysctls: Object.fromEntries(sysctls),
      Init: false,
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges"],
      LogConfig: { Type: "none", Config: {} },
    },
  };
}
