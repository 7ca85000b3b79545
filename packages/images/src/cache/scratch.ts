import { mkdir, mkdtemp, utimes } from "node:fs/promises";
import { join } from "node:path";

export const SCRATCH_PREFIX = "scratch-";
/** One that has not been touched for this long was left by a process that died. */
export const ABANDONED_MS = 60 * 60_000;

export type Remove = (path: string) => Promise<void>;

/** Files are made in a directory of their own, and renamed into `dir` when they are whole. */
export async function withScratch<T>(dir: string, remove: Remove, work: (scratch: string) => Promise<T>): Promise<T> {
  await mkdir(dir, { recursive: true, mode: 0o700 });
  const scratch = await mkdtemp(join(dir, SCRATCH_PREFIX));
  const heartbeat = setInterval(() => utimes(scratch, new Date(), new Date()).catch(() => {}), ABANDONED_MS / 4);
  try {
    return await work(scratch);
  } finally {
    clearInterval(heartbeat);
    await remove(scratch);
  }
}
