import type { Backend, Logger, Provider } from "@podferry/core";
import { type BackendOptions, openBackend } from "@podferry/provider-kit";
import type { Config } from "./config/load.ts";
import { createLogger } from "./logger.ts";
import { traced } from "./tracing/traced.ts";

interface Daemon {
  readonly provider: Provider;
  readonly ownerId: string;
  readonly log: Logger;
  /** Aborted by the first SIGINT or SIGTERM. */
  readonly stopping: AbortSignal;
}

/** After the first signal the handlers are gone, so a second one ends the process at once. */
function stopSignal(log: Logger): AbortSignal {
  const controller = new AbortController();
  const stop = (signal: NodeJS.Signals): void => {
    process.off("SIGINT", stop).off("SIGTERM", stop);
    log.info({ signal }, "stopping; pods keep running");
    controller.abort();
  };
  process.on("SIGINT", stop).on("SIGTERM", stop);
  return controller.signal;
}

/** Keeps the backend open, for other people's pods, while `work` runs. */
export async function runDaemon(
  config: Config,
  work: (daemon: Daemon) => Promise<void>,
  nodeOf?: (log: Logger, stopping: AbortSignal) => BackendOptions["node"],
): Promise<void> {
  const { backendConfig, stateDir, settings, configDir } = config;
  const log = createLogger();
  const stopping = stopSignal(log);
  let ownerId = "";
  const backend: Backend = {
    ...config.backend,
    open: (checked, context) => {
      ownerId = context.ownerId;
      return config.backend.open(checked, context);
    },
  };
  const provider = await openBackend(backend, backendConfig, {
    stateDir,
    settings,
    configDir,
    log,
    servesOthers: true,
    node: nodeOf?.(log, stopping),
  })
    .then(traced)
    .catch((error: unknown) => (stopping.aborted ? undefined : Promise.reject(error)));
  if (!provider) return;
  try {
    await work({ provider, ownerId, log, stopping });
  } finally {
    await provider.close();
  }
}
