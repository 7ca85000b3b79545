import { type BigIntStats, constants } from "node:fs";
import { lstat, open, readdir } from "node:fs/promises";
import { errorCode } from "@podferry/system/files";

const BLOCK_BYTES = 512;
/** Each level holds a file descriptor, of which a pod must not be able to take all. */
const MAX_DEPTH = 256;
/** Asking one by one spends most of the time in waiting for the thread pool. */
const NAMES_AT_ONCE = 64;
/** The containers change the tree while it is measured. */
const CHANGED = ["ENOENT", "ENOTDIR", "ELOOP", "ESTALE"];
const OUT_OF_REACH = ["EACCES", "EPERM", "ENAMETOOLONG"];

interface DiskUsage {
  bytes: number;
  /** False if a part could not be read, and so is not counted. */
  isWhole: boolean;
}

/** Names need not be UTF-8, so paths are kept as one character for each byte. */
const raw = (path: string): Buffer => Buffer.from(path, "latin1");

/** As `du -x` counts: the blocks in use, a file with several names once, and nothing behind a link or a mount. */
export async function diskUsage(root: string, signal: AbortSignal): Promise<DiskUsage> {
  const usage: DiskUsage = { bytes: 0, isWhole: true };
  const linked = new Set<bigint>();
  let device: bigint | undefined;

  function skip(error: unknown): undefined {
    const code = errorCode(error) ?? "";
    if (OUT_OF_REACH.includes(code)) usage.isWhole = false;
    else if (!CHANGED.includes(code)) throw error;
  }

  function count({ ino, nlink, blocks }: BigIntStats): void {
    if (linked.has(ino)) return;
    if (nlink > 1n) linked.add(ino);
    usage.bytes += Number(blocks) * BLOCK_BYTES;
  }

  async function descend(path: string, depth: number): Promise<void> {
    const handle = await open(raw(path), constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW);
    try {
      // Through the descriptor, since a container could swap the directory for a link to the host's files.
      const dir = process.platform === "linux" ? `/proc/self/fd/${handle.fd}` : path;
      const names = await readdir(raw(dir), "latin1");
      for (let from = 0; from < names.length; from += NAMES_AT_ONCE) {
        const paths = names.slice(from, from + NAMES_AT_ONCE).map((name) => `${dir}/${name}`);
        await visit(paths, depth + 1);
      }
    } finally {
      await handle.close();
    }
  }

  async function visit(paths: readonly string[], depth: number): Promise<void> {
    signal.throwIfAborted();
    const found = await Promise.all(paths.map((path) => lstat(raw(path), { bigint: true }).catch(skip)));
    for (const [index, path] of paths.entries()) {
      const stats = found[index];
      if (!stats) continue;
      device ??= stats.dev;
      if (stats.isDirectory() && stats.dev !== device) continue;
      count(stats);
      if (!stats.isDirectory()) continue;
      if (depth < MAX_DEPTH) await descend(path, depth).catch(skip);
      else usage.isWhole = false;
    }
  }

  await visit([Buffer.from(root).toString("latin1")], 0);
  return usage;
}
