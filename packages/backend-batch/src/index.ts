import type { Backend, BackendContext } from "@podferry/core";
import { type HtcondorConfig, htcondorConfigSchema, type SlurmConfig, slurmConfigSchema } from "./config.ts";
import { checkBatch } from "./doctor/doctor.ts";
import { type BatchParts, openBatchProvider } from "./driver/provider.ts";
import { htcondorScheduler } from "./schedulers/htcondor.ts";
import { slurmScheduler } from "./schedulers/slurm.ts";
import { openShell } from "./ssh/open-shell.ts";

function slurmParts(config: SlurmConfig, context: BackendContext): BatchParts {
  const shell = openShell(config.ssh, context);
  return { config, context, shell, scheduler: slurmScheduler(shell, config, context.ownerId) };
}

function htcondorParts(config: HtcondorConfig, context: BackendContext): BatchParts {
  const shell = openShell(config.ssh, context);
  return { config, context, shell, scheduler: htcondorScheduler(shell, config, context) };
}

export const slurmBackend: Backend<SlurmConfig> = {
  apiVersion: 1,
  name: "slurm",
  configSchema: slurmConfigSchema,
  open: (config, context) => openBatchProvider(slurmParts(config, context)),
  doctor: (config, context) => checkBatch(slurmParts(config, context)),
};

export const htcondorBackend: Backend<HtcondorConfig> = {
  apiVersion: 1,
  name: "htcondor",
  configSchema: htcondorConfigSchema,
  open: (config, context) => openBatchProvider(htcondorParts(config, context)),
  doctor: (config, context) => checkBatch(htcondorParts(config, context)),
};
