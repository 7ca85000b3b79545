import { posix } from "node:path";
import type { InstanceSpec } from "@podferry/core";
import type Docker from "dockerode";

/** Paths on the host. */
export interface Gate {
  readonly launcher: string;
  readonly file: string;
}

export interface ImageConfig {
  readonly Entrypoint?: string | readonly string[] | null;
  readonly Cmd?: readonly string[] | null;
  readonly User?: string;
}

/** Docker makes /dev anew for each container, so the mount points leave no trace in the root file system. */
const [LAUNCHER, FILE] = ["/dev/.podferry/launcher", "/dev/.podferry/gate"];

/** Under no_new_privs, a user's first exec gives up the capabilities that the command's file could have claimed. */
function losesFileCapabilities({ security }: InstanceSpec, image: ImageConfig): boolean {
  const { allowPrivilegeEscalation, runAsUser, capabilities: { add = [], drop = [] } = {} } = security;
  const isRoot = /^(0|root|)(:|$)/.test(String(runAsUser ?? image.User ?? ""));
  return allowPrivilegeEscalation === false && !isRoot && (add.length > 0 || !drop.includes("ALL"));
}

/** Whether the command would run just as it does without a gate. */
export function suitsGate(spec: InstanceSpec, image: ImageConfig): boolean {
  const ownsDev = spec.mounts.some(({ target }) => posix.resolve("/", target) === "/dev");
  return !ownsDev && !losesFileCapabilities(spec, image);
}

export function behindGate(
  { Entrypoint, Cmd, ...options }: Docker.ContainerCreateOptions,
  image: ImageConfig,
  gate: Gate,
): Docker.ContainerCreateOptions {
  const command = Entrypoint ? [Entrypoint, Cmd ?? []] : [image.Entrypoint ?? [], Cmd ?? image.Cmd ?? []];
  const Mounts: Docker.MountConfig = [
    ...(options.HostConfig?.Mounts ?? []),
    { Type: "bind", Source: gate.launcher, Target: LAUNCHER, ReadOnly: true },
    { Type: "bind", Source: gate.file, Target: FILE },
  ];
  const gated = [LAUNCHER, "--gate", FILE, ...command.flat()];
  return { ...options, Entrypoint: gated, HostConfig: { ...options.HostConfig, Mounts } };
}
