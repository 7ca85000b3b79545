import { mkdir, mkdtemp, rmdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { BackendContext } from "@podferry/core";
import { type Daemon, refused } from "./daemon.ts";

const NO_SUCH_IMAGE = `sha256:${"0".repeat(64)}`;
const LIMIT_MS = 10_000;

/** Docker checks a mount's source before it looks for the image, so this needs no image and creates nothing. */
async function sees(daemon: Daemon, marker: string): Promise<boolean> {
  const HostConfig = { Mounts: [{ Type: "bind" as const, Source: marker, Target: "/marker" }] };
  const answer = await daemon
    .ask((docker, abortSignal) => docker.createContainer({ Image: NO_SUCH_IMAGE, HostConfig, abortSignal }), LIMIT_MS)
    .catch((error: unknown) => error);
  if (refused(answer, 400, 404)) return answer.status === 404;
  // The daemon is down. Where the guess is wrong, a container with a mount gets Docker's own error.
  return daemon.address.startsWith("unix:");
}

export async function seesStateDir(daemon: Daemon, context: BackendContext): Promise<boolean> {
  const dir = join(context.stateDir, "backend");
  const marker = join(dir, `marker-${context.ownerId}`);
  await mkdir(dir, { recursive: true, mode: 0o700 });
  await writeFile(marker, "");
  return sees(daemon, marker);
}

/** A podferry that runs in a container may share `stateDir` with the daemon, and still have a /dev/shm of its own. */
export async function seesMemory(daemon: Daemon, { ownerId }: BackendContext): Promise<boolean> {
  const marker = await mkdtemp(`/dev/shm/podferry-${ownerId}-`).catch(() => undefined);
  return marker !== undefined && sees(daemon, marker).finally(() => rmdir(marker));
}
