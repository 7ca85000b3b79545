import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { htcondorBackend, slurmBackend } from "@podferry/backend-batch";
import { type Backend, DEFAULT_SETTINGS, type Provider, SILENT_LOGGER } from "@podferry/core";
import { openBackend } from "@podferry/provider-kit";

export type Scheduler = "slurm" | "htcondor";

/** Runs `work` with a provider on a state directory of its own. `config` is as a user writes it. */
export async function withBatchProvider(
  scheduler: Scheduler,
  config: object,
  work: (provider: Provider) => Promise<void>,
): Promise<void> {
  const backend: Backend = scheduler === "slurm" ? slurmBackend : htcondorBackend;
  const validation = await backend.configSchema?.["~standard"].validate(config);
  if (!validation || validation.issues) throw new Error(`invalid config: ${JSON.stringify(validation?.issues)}`);
  const stateDir = await mkdtemp(join(tmpdir(), "podferry-bench-"));
  const options = { stateDir, settings: DEFAULT_SETTINGS, log: SILENT_LOGGER, servesOthers: false };
  const provider = await openBackend(backend, validation.value, options);
  try {
    await work(provider);
  } finally {
    await provider.close();
    await rm(stateDir, { recursive: true });
  }
}
