import { setTimeout as sleep } from "node:timers/promises";
import type { Provider } from "@podferry/core";
import { LockedError } from "@podferry/provider-kit";
import { openConfig } from "../config/load.ts";
import { createTerminalLogger } from "../print/terminal.ts";
import { RunDir } from "../runs/run-dir.ts";
import { supervise } from "../runs/supervise.ts";
import { openProvider, Supervisor } from "../runs/supervisor.ts";

/** For a supervisor that is handing the run over. */
const LOCK_PATIENCE_MS = 2000;

/** The background process of a run. A signal ends it and not the run, as when the machine shuts down. */
export async function superviseInBackground(path: string): Promise<void> {
  const dir = new RunDir(path);
  const definition = dir.readDefinition();
  if (!definition) return;
  const [config, log] = await Promise.all([openConfig(definition.config), createTerminalLogger()]);
  let provider: Provider | undefined;
  for (const giveUpMs = Date.now() + LOCK_PATIENCE_MS; !provider; ) {
    if (!dir.readDefinition()) return;
    provider = await openProvider(dir, config, definition.claims, log).catch((error) =>
      error instanceof LockedError && Date.now() < giveUpMs ? sleep(50, undefined) : Promise.reject(error),
    );
  }
  const state = dir.readState();
  if (state && !state.run.hasEnded) return supervise(new Supervisor(dir, state, provider, log));
  // Opening the backend has made some of its files again.
  await provider.close();
  await (state ? dir.tidy(state) : dir.remove());
}
