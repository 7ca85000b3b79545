import type { Admission, Finding, Pod, Settings } from "@podferry/core";
import { containersOf, parseQuantity } from "@podferry/core/spec";
import { collide, hostPortsOf } from "@podferry/network/holder";
import { selectsGpus } from "./gpu-variables.ts";

/** Those that a kubelet allows by default: each affects the pod alone. */
const SAFE_SYSCTLS = new Set([
  "kernel.shm_rmid_forced",
  "net.ipv4.ip_local_port_range",
  "net.ipv4.ip_local_reserved_ports",
  "net.ipv4.ip_unprivileged_port_start",
  "net.ipv4.ping_group_range",
  "net.ipv4.tcp_fin_timeout",
  "net.ipv4.tcp_keepalive_intvl",
  "net.ipv4.tcp_keepalive_probes",
  "net.ipv4.tcp_keepalive_time",
  "net.ipv4.tcp_rmem",
  "net.ipv4.tcp_syncookies",
  "net.ipv4.tcp_wmem",
]);

function takenPorts(pod: Pod, others: readonly Pod[]): Finding[] {
  const wanted = hostPortsOf(pod);
  const taken = wanted.length === 0 ? [] : others.flatMap(hostPortsOf);
  return wanted
    .filter((port) => taken.some((other) => collide(port, other)))
    .map(({ field, port }) => ({
      field: `${field}.hostPort`,
      message: `another pod holds host port ${port}: choose a free one`,
    }));
}

function unsafeSysctls(pod: Pod): Finding[] {
  return (pod.spec.securityContext?.sysctls ?? []).flatMap(({ name }, index) => {
    const field = `spec.securityContext.sysctls[${index}]`;
    const message = `"${name}" is not a safe sysctl: remove it, or set security.allowPrivileged`;
    return SAFE_SYSCTLS.has(name.replaceAll("/", ".")) ? [] : [{ field, message }];
  });
}

function amdGpus(pod: Pod): Finding[] {
  return containersOf(pod)
    .filter(({ container }) => parseQuantity(container.resources?.limits?.["amd.com/gpu"] ?? "0") > 0)
    .map(({ field }) => ({
      field: `${field}.resources.limits.amd.com/gpu`,
      message: "the Docker backend has only nvidia.com/gpu",
    }));
}

function gpuSelections(pod: Pod): Finding[] {
  return containersOf(pod).flatMap(({ container, field }) =>
    (container.env ?? []).flatMap(({ name }, index) => {
      const message = `${name} is left out, since it would select GPUs: ask for them with a limit on nvidia.com/gpu`;
      return selectsGpus(name) ? [{ field: `${field}.env[${index}]`, message }] : [];
    }),
  );
}

/** What Docker cannot run although its capabilities cover the fields. */
export function admitOnDocker(pod: Pod, others: readonly Pod[], settings: Settings): Admission {
  const sysctls = settings.security.allowPrivileged ? [] : unsafeSysctls(pod);
  return { refusals: [...takenPorts(pod, others), ...sysctls, ...amdGpus(pod)], warnings: gpuSelections(pod) };
}
