import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { SetupError } from "@podferry/core";
import { ARCHITECTURES, findLauncher } from "@podferry/launcher";

export interface RunnerFiles {
  readonly runner: Uint8Array;
  /** By architecture: a cluster may have nodes of both. */
  readonly launchers: ReadonlyMap<string, Uint8Array>;
}

/** Beside this code in the bundled command, and in its own package when run from source. */
async function readScript(): Promise<Buffer> {
  const bundled = new URL("./job-runner.cjs", import.meta.url);
  try {
    if (existsSync(bundled)) return await readFile(bundled);
    return await readFile(createRequire(import.meta.url).resolve("@podferry/job-runner/job-runner.cjs"));
  } catch (cause) {
    throw new SetupError("the job runner has not been built", "run pnpm build", { cause });
  }
}

export async function readRunner(): Promise<RunnerFiles> {
  const launchers = new Map<string, Uint8Array>();
  for (const architecture of ARCHITECTURES) {
    const path = findLauncher(architecture);
    if (path) launchers.set(architecture, await readFile(path));
  }
  return { runner: await readScript(), launchers };
}
