import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/** Larger files are programs and images. */
const MAX_SCANNED_BYTES = 2 ** 20;

function textOf(path: string): string {
  try {
    return statSync(path).size > MAX_SCANNED_BYTES ? "" : readFileSync(path, "latin1");
  } catch {
    // A directory, or something that has just gone.
    return "";
  }
}

export function pathsUnder(dir: string): string[] {
  try {
    return readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
      const path = join(dir, entry.name);
      return entry.isDirectory() ? [path, ...pathsUnder(path)] : entry.isFile() ? [path] : [];
    });
  } catch {
    return [];
  }
}

export function holdsSecret(text: string, secret: string): boolean {
  return text.includes(secret) || text.includes(btoa(secret));
}

export function filesWithSecret(paths: readonly string[], secret: string): string[] {
  return paths.filter((path) => holdsSecret(textOf(path), secret)).map((path) => `the secret is in ${path}`);
}

/** A tombstone is meant to stay. */
export function pathsOfPods(paths: readonly string[], uids: readonly string[]): string[] {
  return paths
    .filter((path) => !path.includes("/tombstones/") && uids.some((uid) => path.endsWith(uid)))
    .map((path) => `${path} is left`);
}

export function processesNaming(words: readonly string[]): string[] {
  return readdirSync("/proc")
    .filter((pid) => /^\d+$/.test(pid))
    .map((pid) => ({ pid, command: textOf(`/proc/${pid}/cmdline`).replaceAll("\0", " ") }))
    .filter(({ command }) => words.some((word) => command.includes(word)))
    .map(({ pid, command }) => `process ${pid} is left: ${command.slice(0, 200)}`);
}
