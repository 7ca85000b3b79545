import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { SetupError } from "@podferry/core";

/** The built job runner: beside this code in the bundled command, and in its own package when run from source. */
export async function readRunner(): Promise<Buffer> {
  const bundled = new URL("./job-runner.cjs", import.meta.url);
  try {
    if (existsSync(bundled)) return await readFile(bundled);
    return await readFile(createRequire(import.meta.url).resolve("@podferry/job-runner/job-runner.cjs"));
  } catch (cause) {
    throw new SetupError("the job runner has not been built", "run pnpm build", { cause });
  }
}
