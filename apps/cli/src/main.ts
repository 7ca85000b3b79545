import { Command, CommanderError, Option } from "commander";
import { description, version } from "./about.ts";
import type { RunOptions } from "./commands/run.ts";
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

program
  .command("run")
  .description("run pods; no cluster is needed")
  .argument(
    "<files...>",
    "YAML or JSON with pods and their ConfigMaps, Secrets and Services; a directory of them; or - for stdin",
  )
  .option("-c, --config <file>", "the config file")
  .option("--backend <type>", "local, docker, a package name or a path, in place of the config's backend")
  .addOption(new Option("-o, --output <format>", "print the final Pod").choices(["json", "yaml"]))
  .option("-w, --watch", "print the pod at every change")
  .action(async (files: readonly string[], options: RunOptions) => {
    // Should a backend leave nothing to wait for, the process must not end as if the pod had succeeded.
    process.exitCode = EXIT.failed;
    process.exitCode = await (await import("./commands/run.ts")).run(files, options);
  });

configured("node", "join a cluster as a virtual node", async (config) => {
  await (await import("./commands/node.ts")).node(config);
});

configured("serve", "serve a backend over interLink's protocols", async (config) => {
  await (await import("./commands/serve.ts")).serve(config);
});

configured("doctor", "check the config and the backend, and say what to fix", async (config) => {
  process.exitCode = await (await import("./commands/doctor.ts")).doctor(config);
});

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.badInput;
  else process.exitCode = reportFailure(error);
});
