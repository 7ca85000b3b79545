#!/usr/bin/env node
// Starts the bundle. Compiling it would take half the time of a short `podferry run`, so V8's compiled code is cached.
import { closeSync, fstatSync, mkdirSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { Script } from "node:vm";

/** The bundle's hash. V8 checks only that a cache was made for a source of the same length. */
declare const BUILD_ID: string;

const BUNDLE = join(__dirname, "podferry.cjs");

function cacheFile(): string {
  const base = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  return join(base, "podferry", `code-${process.version}-${process.arch}`);
}

function readCache(): Buffer | undefined {
  const descriptor = openSync(cacheFile(), "r");
  try {
    // It is code, so another user's must not be run, as it would be under `sudo -E`.
    if (fstatSync(descriptor).uid !== process.getuid?.()) return undefined;
    const content = readFileSync(descriptor);
    return content.toString("latin1", 0, BUILD_ID.length) === BUILD_ID ? content.subarray(BUILD_ID.length) : undefined;
  } finally {
    closeSync(descriptor);
  }
}

function writeCache(script: Script): void {
  const draft = `${cacheFile()}.${process.pid}`;
  mkdirSync(dirname(draft), { recursive: true, mode: 0o700 });
  try {
    const content = Buffer.concat([Buffer.from(BUILD_ID), script.createCachedData()]);
    writeFileSync(draft, content, { mode: 0o600, flag: "wx", flush: true });
    renameSync(draft, cacheFile());
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The command works without its cache, as on a read-only home. */
function ifPossible<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const cachedData = ifPossible(readCache);
const script = new Script(readFileSync(BUNDLE, "utf8"), { filename: BUNDLE, cachedData });
if (process.argv[2] === "run" && (cachedData === undefined || script.cachedDataRejected)) {
  // After a pod has run, so that the cache holds the functions that this took.
  process.on("exit", (code) => code < 2 && ifPossible(() => writeCache(script)));
}
script.runInThisContext()(require, BUNDLE, __dirname, (url: string) => import(url));
