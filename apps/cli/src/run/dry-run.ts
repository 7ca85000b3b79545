import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import type { Provider } from "@podferry/core";
import type { PodFiles } from "@podferry/manifest";
import { describeProblem } from "@podferry/manifest/input-error";
import { makePrivateDirectory } from "@podferry/system/files";
import type { Config } from "../config/load.ts";
import { createTerminalLogger, note, print } from "../print/terminal.ts";
import { previewAll, refusalOf, requireReachable } from "../runs/admission.ts";
import { kindAndName, type RunDefinition, sizeOf } from "../runs/record.ts";
import { RunDir } from "../runs/run-dir.ts";
import { openProvider } from "../runs/supervisor.ts";
import { errorOf } from "./failure.ts";

export async function dryRun(config: Config, files: PodFiles, claims: RunDefinition["claims"]): Promise<void> {
  await makePrivateDirectory(config.stateDir);
  const dir = new RunDir(await mkdtemp(join(config.stateDir, "dry-run-")));
  let provider: Provider | undefined;
  try {
    provider = await openProvider(dir, config, claims, await createTerminalLogger());
    await provider.catchUp?.();
    await requireReachable(provider);
    const previews = await previewAll(provider, files.pods);
    const failure = refusalOf(previews);
    if (failure) throw errorOf(failure, files);
    for (const [at, workload] of files.pods.entries()) {
      const { job, locate } = workload;
      const { warnings = [], queue } = previews[at] ?? {};
      for (const warning of warnings) note(`warning: ${describeProblem(locate(warning))}`);
      print(`# ${kindAndName(workload)} (dry run)\n`);
      if (queue) print(await queue.submission(Math.min(job ? sizeOf(job) : 1, queue.arraySize ?? 1)));
    }
  } finally {
    await provider?.close();
    await dir.remove();
  }
}
