import { readFileSync } from "node:fs";
import { chmod, mkdir, open, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

export async function unlessMissing<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (errorCode(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** Gives nothing if the file or process that `read` looks at does not exist. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ESRCH") return undefined;
    throw error;
  }
}

export function readTextIfPresent(path: string): string | undefined {
  return ifPresent(() => readFileSync(path, "utf8"));
}

export function readIfPresent(path: string): Promise<Buffer | undefined> {
  return unlessMissing(readFile(path));
}

export async function makePrivateDirectory(path: string): Promise<void> {
  await mkdir(path, { recursive: true, mode: 0o700 });
}

/** Makes a file's content, or a directory's list of names, survive a power cut. */
export async function syncPath(path: string): Promise<void> {
  const handle = await open(path, "r");
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** Readers see the old content or the new, in a 0600 file. Writes to one path must not overlap. */
export async function writeFileAtomically(
  path: string,
  data: string | Uint8Array,
  { sync = false } = {},
): Promise<void> {
  const draft = `${path}.new`;
  try {
    await writeFile(draft, data, { mode: 0o600, flush: sync });
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
  if (sync) await syncPath(dirname(path));
}

/** The removal that failed is still taking other parts of the tree away. */
async function unlockDirectories(path: string): Promise<void> {
  await unlessMissing(chmod(path, 0o700));
  for (const entry of (await unlessMissing(readdir(path, { withFileTypes: true }))) ?? []) {
    if (entry.isDirectory()) await unlockDirectories(join(path, entry.name));
  }
}

/** Also where a container has left directories read-only, as Go's module cache does. */
export async function removeTree(path: string): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true });
  } catch (error) {
    if (errorCode(error) !== "EACCES") throw error;
    await unlockDirectories(path);
    await rm(path, { recursive: true, force: true });
  }
}
