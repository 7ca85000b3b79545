import { Argument, Command, CommanderError, Option } from "commander";
import { description, version } from "./about.ts";
import type { RunOptions } from "./commands/run.ts";
import { type Config, loadConfig } from "./config/load.ts";
import { EXIT, reportFailure } from "./exit.ts";
import { addRunCommands, exitWith } from "./run-commands.ts";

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
  .command("init")
  .description("write a config for a Slurm or HTCondor login, and check it")
  .option("-c, --config <file>", "the file to write; default: the one that is found without --config")
  .option("--login <login>", "USER@HOST, or an alias of ~/.ssh/config")
  .option("--work-dir <path>", "a directory at the site")
  .option("--partition <name>", "Slurm's partition")
  .option("--account <name>", "the account to charge")
  .option("--force", "replace the file")
  .action((options) => exitWith(async () => (await import("./commands/init.ts")).init(options)));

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
  .addOption(
    new Option("-d, --detach", "print the names and return, once the pods are submitted").conflicts([
      "output",
      "watch",
      "rm",
    ]),
  )
  .option("--dry-run", "check the files, print what the scheduler would be given, and submit nothing")
  .option("--rm", "keep no logs or statuses after the end")
  .action((files: readonly string[], options: RunOptions) =>
    exitWith(async () => (await import("./commands/run.ts")).run(files, options)),
  );

addRunCommands(program);

configured("node", "join a cluster as a virtual node", async (config) => {
  await (await import("./commands/node.ts")).node(config);
});

configured("serve", "serve a backend over interLink's protocols", async (config) => {
  await (await import("./commands/serve.ts")).serve(config);
});

configured("doctor", "check the config and the backend, and say what to fix", async (config) => {
  process.exitCode = await (await import("./commands/doctor.ts")).doctor(config);
});

program
  .command("completion")
  .description("print a completion script; in bash, source <(podferry completion bash)")
  .addArgument(new Argument("<shell>").choices(["bash", "zsh", "fish"]))
  .action(
    async (shell: "bash" | "zsh" | "fish") =>
      void process.stdout.write((await import("./commands/completion.ts")).SCRIPTS[shell]),
  );

program.command("__complete [words...]", { hidden: true }).action(async (words: readonly string[]) => {
  for (const word of await (await import("./commands/completion.ts")).complete(program, words)) console.log(word);
});

program.command("supervise <dir>", { hidden: true }).action(async (dir: string) => {
  await (await import("./commands/supervise.ts")).superviseInBackground(dir);
});

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.badInput;
  else process.exitCode = reportFailure(error);
});
