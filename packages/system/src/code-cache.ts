/** Compiling a bundle takes as long as a short pod runs, so V8's compiled code is kept in a file. */

import { closeSync, fstatSync, mkdirSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Script } from "node:vm";
import { ifPossible } from "./if-possible.ts";

interface CodeCache {
  readonly file: string;
  /** The bundle's hash. V8 checks only that a cache was made for a source of the same length. */
  readonly buildId: string;
}

function readCache({ file, buildId }: CodeCache): Buffer | undefined {
  const descriptor = openSync(file, "r");
  try {
    // It is code, so another user's must not be run, as it would be under `sudo -E`.
    if (fstatSync(descriptor).uid !== process.getuid?.()) return undefined;
    const content = readFileSync(descriptor);
    return content.toString("latin1", 0, buildId.length) === buildId ? content.subarray(buildId.length) : undefined;
  } finally {
    closeSync(descriptor);
  }
}

function writeCache({ file, buildId }: CodeCache, script: Script): void {
  const draft = `${file}.${Math.random().toString(36).slice(2)}`;
  mkdirSync(dirname(draft), { recursive: true, mode: 0o700 });
  try {
    const content = Buffer.concat([Buffer.from(buildId), script.createCachedData()]);
    writeFileSync(draft, content, { mode: 0o600, flag: "wx", flush: true });
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** With `runsPod`, a cache that is missing is written at the exit, so that it holds the functions that a pod takes. */
export function compileCached(source: string, filename: string, cache: CodeCache, runsPod: boolean): Script {
  // Everything works without the cache, as on a read-only home.
  const cachedData = ifPossible(() => readCache(cache));
  const script = new Script(source, { filename, cachedData });
  if (runsPod && (cachedData === undefined || script.cachedDataRejected))
    process.on("exit", (code) => code < 2 && ifPossible(() => writeCache(cache, script)));
  return script;
}
