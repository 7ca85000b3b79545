#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { description, version } from "./about.ts";
import { type Config, loadConfig } from "./config/load.ts";
import { EXIT, reportFailure } from "./exit.ts";

// Each command is imported on use, so that `run` does not pay for the others' libraries.
const program = new Command("podferry").description(description).version(version).exitOverride();

function configured(name: string, description: string, action: (config: Config) => Promise<void>): void {
  program
    .command(name)
    .description(description)
    .option("-c, --config <file>", "the config file")
    .action(async (options: { readonly config?: string }) => action(await loadConfig(options.config)));
}

configured("node", "join a cluster as a virtual node", async (config) => {
  await (await import("./commands/node.ts")).node(config);
});

configured("serve", "serve a backend over interLink's protocols", async (config) => {
  await (await import("./commands/serve.ts")).serve(config);
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.badInput;
  else process.exitCode = reportFailure(error);
}
