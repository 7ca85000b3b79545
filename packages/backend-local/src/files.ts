import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join, sep } from "node:path";
import { promisify } from "node:util";

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Gives nothing if the file or process that `read` looks at does not exist. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ESRCH") return undefined;
    throw error;
  }
}

export function readIfPresent(path: string): string | undefined {
  return ifPresent(() => readFileSync(path, "utf8"));
}

/** Both paths are absolute and normal. A directory holds itself. */
export function isWithin(path: string, directory: string): boolean {
  return path === directory || path.startsWith(directory.endsWith(sep) ? directory : directory + sep);
}

/** Containers and overlays leave directories that even their owner may not write to. */
export async function removeTree(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 5 });
  try {
    await remove();
  } catch (error) {
    if (codeOf(error) !== "EACCES" && codeOf(error) !== "EPERM") throw error;
    await promisify(execFile)("/bin/chmod", ["-R", "u+rwX", path]).catch(() => {});
    await remove();
  }
}

export async function emptyDirectory(path: string): Promise<void> {
  await promisify(execFile)("/bin/chmod", ["-R", "u+rwX", path]).catch(() => {});
  for (const name of await readdir(path)) await removeTree(join(path, name));
}
