import type { Backend, BackendContext } from "@podferry/core";
import { openClaimHost } from "./claim-host.ts";
import { type HtcondorConfig, htcondorConfigSchema, type SlurmConfig, slurmConfigSchema } from "./config.ts";
import { checkLogins } from "./doctor/doctor.ts";
import { loginOf } from "./driver/logins.ts";
import type { BatchParts } from "./driver/open-site.ts";
import { openBatchProvider } from "./driver/provider.ts";
import { htcondorScheduler } from "./schedulers/htcondor.ts";
import { slurmScheduler } from "./schedulers/slurm.ts";
import { openShell } from "./ssh/open-shell.ts";

function slurmParts(config: SlurmConfig, context: BackendContext, ownWorkDir: string | undefined): BatchParts {
  const login = loginOf(config, context, ownWorkDir);
  const shell = openShell(login.config.ssh, context);
  return { ...login, shell, scheduler: slurmScheduler(shell, login.config, login.context.ownerId) };
}

function htcondorParts(config: HtcondorConfig, context: BackendContext, ownWorkDir: string | undefined): BatchParts {
  const login = loginOf(config, context, ownWorkDir);
  const shell = openShell(login.config.ssh, context);
  return { ...login, shell, scheduler: htcondorScheduler(shell, login.config, login.context) };
}

export const slurmBackend: Backend<SlurmConfig> = {
  apiVersion: 1,
  name: "slurm",
  configSchema: slurmConfigSchema,
  open: (config, context) => openBatchProvider(config, context, (dir) => slurmParts(config, context, dir)),
  openClaimHost,
  doctor: (config, context) => checkLogins(config, (dir) => slurmParts(config, context, dir)),
};

export const htcondorBackend: Backend<HtcondorConfig> = {
  apiVersion: 1,
  name: "htcondor",
  configSchema: htcondorConfigSchema,
  open: (config, context) => openBatchProvider(config, context, (dir) => htcondorParts(config, context, dir)),
  openClaimHost,
  doctor: (config, context) => checkLogins(config, (dir) => htcondorParts(config, context, dir)),
};
