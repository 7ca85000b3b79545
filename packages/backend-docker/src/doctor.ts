import { type BackendContext, type Check, messageOf } from "@podferry/core";
import { rewriteImage } from "@podferry/core/image-reference";
import { runCheck } from "@podferry/provider-kit/checks";
import { UNSHARED_FILES_FIX } from "./capabilities.ts";
import type { DockerConfig } from "./config.ts";
import { OwnContainers } from "./containers.ts";
import { Daemon } from "./daemon.ts";
import { findEndpoint } from "./endpoint.ts";
import { DockerImages } from "./images.ts";
import { refusalOfPodman } from "./podman.ts";
import { PullRecords } from "./pull-records.ts";
import { SandboxImage } from "./sandbox-image.ts";
import { seesStateDir } from "./shared-files.ts";

const TOOLS = ["sleep", "nc", "awk", "readlink", "usleep", "grep", "find", "du", "cat", "kill"];

interface Info {
  readonly ServerVersion: string;
  readonly OSType: string;
  readonly LiveRestoreEnabled: boolean;
  readonly MemoryLimit: boolean;
  readonly CpuCfsQuota: boolean;
}

function warnUnless(holds: boolean, name: string, details: { ok: string; otherwise: string }, fix: string): Check {
  return holds
    ? { name, result: "ok", detail: details.ok }
    : { name, result: "warning", detail: details.otherwise, fix };
}

async function trySandboxImage(daemon: Daemon, name: string, { ownerId, stateDir }: BackendContext): Promise<string> {
  const images = new DockerImages(daemon, new PullRecords(stateDir));
  const image = new SandboxImage(name, new OwnContainers(daemon, ownerId), images);
  const exitCode = await image.run(["sh", "-c", 'for tool; do command -v "$tool" || exit 1; done', "sh", ...TOOLS], {});
  if (exitCode !== 0) throw new Error(`${name} lacks one of: ${TOOLS.join(", ")}`);
  return `${name} runs`;
}

export async function* checkDocker(config: DockerConfig, context: BackendContext): AsyncGenerator<Check> {
  const daemon = new Daemon(findEndpoint(config, context.resolvePath));
  let info: Info;
  try {
    info = await daemon.ask<Info>((docker) => docker.info(), 10_000);
  } catch (error) {
    const detail = messageOf(error);
    const fix = detail.includes("EACCES")
      ? "add this user to the group that owns the socket, usually docker, and log in again"
      : "start Docker, or set backend.host or DOCKER_HOST to where it listens";
    yield { name: "Docker daemon", result: "failed", detail, fix };
    return;
  }
  const podman = await refusalOfPodman(daemon);
  if (podman) {
    yield { name: "Docker daemon", result: "failed", detail: podman.message, fix: podman.fix };
    return;
  }
  const detail = `Docker ${info.ServerVersion} for ${info.OSType} at ${daemon.address}`;
  yield info.OSType === "linux" && !(Number.parseInt(info.ServerVersion, 10) < 20)
    ? { name: "Docker daemon", result: "ok", detail }
    : { name: "Docker daemon", result: "failed", detail, fix: "use Docker 20.10 or later, with Linux containers" };
  yield runCheck(
    "network",
    () => daemon.ask((docker) => docker.getNetwork(config.network).inspect()).then(() => `pods join ${config.network}`),
    "create it with `docker network create`, or change backend.network",
  );
  yield runCheck(
    "sandbox image",
    () => trySandboxImage(daemon, rewriteImage(config.sandboxImage, context.settings), context),
    "set backend.sandboxImage to a BusyBox image that Docker holds, or can pull without logging in",
  );
  yield warnUnless(
    await seesStateDir(daemon, context),
    "volumes",
    {
      ok: "Docker sees the state directory",
      otherwise: "Docker cannot see the state directory, so volumes are refused",
    },
    UNSHARED_FILES_FIX,
  );
  yield warnUnless(
    info.MemoryLimit && info.CpuCfsQuota,
    "limits",
    { ok: "CPU and memory limits are enforced", otherwise: "Docker cannot enforce CPU or memory limits" },
    "enable the cpu and memory cgroup controllers for the daemon",
  );
  yield warnUnless(
    info.LiveRestoreEnabled,
    "live restore",
    { ok: "pods outlive a restart of Docker", otherwise: "a restart of Docker stops every pod" },
    'set "live-restore": true in Docker\'s daemon.json',
  );
}
