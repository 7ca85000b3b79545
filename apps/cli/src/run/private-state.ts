// Each run has a state directory of its own under `runs/`, so that runs and a daemon never wait for each other's lock.

import { hash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { type Logger, messageOf, type Provider, SetupError } from "@podferry/core";
import { openBackend } from "@podferry/provider-kit";
import { errorCode, readTextIfPresent, removeTree } from "@podferry/system/files";
import { parseJson } from "@podferry/system/json";
import type { Config } from "../config/load.ts";
import { note } from "./note.ts";
import { removePods } from "./remove-pods.ts";

const MARKER = "run.json";
const MARKER_VERSION = 1;
const UNMARKED_MAX_AGE_MS = 3_600_000;

/** Present for as long as the directory may have a pod. */
interface Marker {
  readonly version: number;
  readonly host: string;
  readonly pid: number;
  /** Only a run with the same backend config can reach what this one started. */
  readonly backendHash: string;
}

interface PrivateState {
  readonly provider: Provider;
  /** Removes the pod, whatever its state, and then the directory. */
  discard(): Promise<void>;
}

function backendHash({ backend, backendConfig }: Config): string {
  return hash("sha256", JSON.stringify([backend.name, backendConfig]));
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

/** Nothing for a marker that is absent or torn: no pod is created before it is whole. */
function readMarker(dir: string): Marker | undefined {
  return parseJson(readTextIfPresent(join(dir, MARKER)) ?? "") as Marker | undefined;
}

async function open(dir: string, config: Config, log: Logger): Promise<PrivateState> {
  const options = { ...config, stateDir: dir, log, servesOthers: false };
  const provider = await openBackend(config.backend, config.backendConfig, options);
  return {
    provider,
    async discard() {
      try {
        await removePods(provider);
        // While the lock is still held, so that no other run takes up a directory that is about to go.
        rmSync(join(dir, MARKER), { force: true });
      } finally {
        await provider.close();
      }
      await removeTree(dir);
    },
  };
}

async function cleanUpIfDead(dir: string, config: Config, log: Logger): Promise<void> {
  const marker = readMarker(dir);
  if (marker === undefined) {
    const modifiedMs = statSync(dir, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - modifiedMs > UNMARKED_MAX_AGE_MS) rmSync(dir, { recursive: true, force: true });
    return;
  }
  if (marker.version !== MARKER_VERSION || marker.host !== hostname() || isAlive(marker.pid)) return;
  if (marker.backendHash !== backendHash(config)) return;
  const state = await open(dir, config, log);
  note("removing the pod of an earlier run that died");
  await state.discard();
}

export async function openPrivateState(config: Config, log: Logger): Promise<PrivateState> {
  const runs = join(config.stateDir, "runs");
  let dir: string;
  try {
    mkdirSync(runs, { recursive: true, mode: 0o700 });
    dir = mkdtempSync(join(runs, "/"));
  } catch (error) {
    const fix = "set stateDir in the config, or XDG_STATE_HOME, to a directory that you can write to";
    throw new SetupError(`cannot use the state directory: ${messageOf(error)}`, fix);
  }
  // First, because a dead run's pod may hold a port that this one needs.
  for (const other of readdirSync(runs).map((name) => join(runs, name))) {
    await cleanUpIfDead(other, config, log).catch((error: unknown) =>
      note(`${other} is left for a later run: ${messageOf(error)}`),
    );
  }
  const state = await open(dir, config, log).catch((error: unknown) => {
    rmSync(dir, { recursive: true, force: true });
    throw error;
  });
  const marker: Marker = {
    version: MARKER_VERSION,
    host: hostname(),
    pid: process.pid,
    backendHash: backendHash(config),
  };
  writeFileSync(join(dir, MARKER), JSON.stringify(marker));
  return state;
}
