import type { Container, InstanceSpec, Mount } from "@podferry/core";
import { parseQuantity } from "@podferry/core/spec";
import type Docker from "dockerode";
import type { DockerConfig } from "./config.ts";
import { gpuVariables, selectsGpus } from "./gpu-variables.ts";
import { instanceLabels, LABELS, podLabels } from "./labels.ts";

const CPU_PERIOD_MICROSECONDS = 100_000;

interface Placement {
  readonly sandboxContainer: string;
  readonly targetContainer?: string;
  /** The image's `USER`. Needed only for a `runAsGroup` without a `runAsUser`. */
  readonly imageUser?: string;
  readonly gpuIds: readonly string[];
  readonly logs: DockerConfig["logs"];
}

export function gpuCount({ resources }: Container): number {
  return parseQuantity(resources?.limits?.["nvidia.com/gpu"] ?? "0");
}

function user({ runAsUser, runAsGroup }: InstanceSpec["security"], imageUser = ""): string | undefined {
  if (runAsGroup === undefined) return runAsUser?.toString();
  return `${runAsUser ?? (imageUser.split(":")[0] || 0)}:${runAsGroup}`;
}

/** The kubelet's conversions. A quota, unlike Docker's `NanoCpus`, may exceed the machine's cores. */
function resources(container: Container, gpuIds: Placement["gpuIds"]): Docker.HostConfig {
  const limit = (name: string): number => parseQuantity(container.resources?.limits?.[name] ?? "0");
  const memory = Math.ceil(limit("memory"));
  const quota = Math.round(limit("cpu") * CPU_PERIOD_MICROSECONDS);
  const shares = Math.floor(parseQuantity(container.resources?.requests?.cpu ?? "0") * 1024);
  return {
    ...(memory > 0 && { Memory: memory, MemorySwap: memory }),
    ...(quota > 0 && { CpuPeriod: CPU_PERIOD_MICROSECONDS, CpuQuota: Math.max(quota, 1000) }),
    ...(shares > 0 && { CpuShares: Math.min(Math.max(shares, 2), 262_144) }),
    ...(gpuIds.length > 0 && {
      DeviceRequests: [{ Driver: "nvidia", Capabilities: [["gpu"]], DeviceIDs: [...gpuIds] }],
    }),
  };
}

function confinement(security: InstanceSpec["security"]): Docker.HostConfig {
  return {
    Privileged: security.privileged === true,
    ReadonlyRootfs: security.readOnlyRootFilesystem === true,
    GroupAdd: security.groups.map(String),
    CapAdd: [...(security.capabilities?.add ?? [])],
    CapDrop: [...(security.capabilities?.drop ?? [])],
    SecurityOpt: [
      ...(security.allowPrivilegeEscalation === false ? ["no-new-privileges"] : []),
      ...(security.seccompProfile?.type === "Unconfined" ? ["seccomp=unconfined"] : []),
    ],
  };
}

/** A pinned directory is a volume without a name, which goes with the container. */
function mountOf({ source, target, readOnly, pin }: Mount): Docker.MountSettings {
  const place = { Target: target.startsWith("/") ? target : `/${target}`, ReadOnly: readOnly };
  if (!pin) return { Type: "bind", Source: source, ...place };
  const DriverConfig = { Name: "local", Options: { type: "none", o: "rbind", device: source } };
  return { Type: "volume", Source: "", ...place, VolumeOptions: { NoCopy: true, Labels: {}, DriverConfig } };
}

export function createOptions(spec: InstanceSpec, placement: Placement): Docker.ContainerCreateOptions {
  const { container, sandbox, command, args } = spec;
  const { hostIPC, hostPID, shareProcessNamespace } = sandbox.pod.spec;
  const { sandboxContainer, targetContainer, imageUser, gpuIds, logs } = placement;
  const joined = `container:${sandboxContainer}`;
  const env = [...spec.env].filter(([name]) => !selectsGpus(name)).map(([name, value]) => `${name}=${value}`);
  return {
    Image: spec.image.id ?? spec.image.name,
    // Docker combines these two with the image's exactly as Kubernetes does.
    Entrypoint: command?.length ? [...command] : undefined,
    Cmd: args?.length ? [...args] : undefined,
    Env: [...env, ...gpuVariables(gpuIds)],
    WorkingDir: container.workingDir,
    User: user(spec.security, imageUser),
    Tty: container.tty === true,
    OpenStdin: container.stdin === true,
    StdinOnce: container.stdinOnce === true,
    StopSignal: container.lifecycle?.stopSignal,
    Healthcheck: { Test: ["NONE"] },
    Labels: { ...podLabels(sandbox.pod), ...instanceLabels(spec.ref), [LABELS.gpus]: gpuIds.join(",") },
    HostConfig: {
      NetworkMode: joined,
      IpcMode: hostIPC ? "host" : joined,
      PidMode: hostPID ? "host" : shareProcessNamespace ? joined : targetContainer && `container:${targetContainer}`,
      Init: false,
      Mounts: spec.mounts.map(mountOf),
      // json-file replaces every byte that is not UTF-8, but only it keeps a terminal's long lines apart.
      LogConfig: {
        Type: container.tty ? "json-file" : "local",
        Config: { "max-size": String(logs.maxFileBytes), "max-file": String(logs.maxFiles), compress: "false" },
      },
      ...resources(container, gpuIds),
      ...confinement(spec.security),
    },
  };
}
