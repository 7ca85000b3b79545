/** The commands that work on what `podferry run` has started. They follow kubectl's, so `-c` may name a container. */
import { type Command, Option } from "commander";
import { parseDuration, wholeNumberFrom } from "./arguments.ts";
import { EXIT } from "./exit.ts";

/** Should a backend leave nothing to wait for, the process must not end as if all had gone well. */
export async function exitWith(work: () => Promise<unknown>): Promise<void> {
  process.exitCode = EXIT.failed;
  const status = await work();
  process.exitCode = typeof status === "number" ? status : EXIT.succeeded;
}

export function addRunCommands(program: Command): void {
  function command(usage: string, description: string, { hasContainer = false } = {}): Command {
    const added = program
      .command(usage)
      .description(description)
      .option(hasContainer ? "--config <file>" : "-c, --config <file>", "the config file")
      .option("-n, --namespace <name>", "only in this namespace")
      .option("--run <number>", "of this run, where several have the name; default: the latest")
      // The reader has gone, as with `| head`.
      .hook("preAction", () => void process.stdout.on("error", () => process.exit(EXIT.failed)));
    return hasContainer ? added.option("-c, --container <name>", "the container; default: the first") : added;
  }

  command("get [names...]", "list Jobs and pods; or give a name, or pods, jobs or pvc")
    .addOption(new Option("-o, --output <format>", "the format").choices(["json", "yaml", "wide", "name"]))
    .option("-w, --watch", "go on printing changes")
    .option("-l, --selector <labels>", "only the pods with these labels, such as job-name=sweep")
    .action((names, options) => exitWith(async () => (await import("./commands/get.ts")).get(names, options)));

  command("describe <names...>", "show a Job or pod with its events").action((names, options) =>
    exitWith(async () => (await import("./commands/describe.ts")).describe(names, options)),
  );

  command("wait <names...>", "wait for the end, and exit as run would")
    .option("--timeout <time>", "give up after this, such as 10m", parseDuration)
    .action((names, options) => exitWith(async () => (await import("./commands/wait.ts")).wait(names, options)));

  command("logs <name>", "print the log of a pod, or of all pods of a Job", { hasContainer: true })
    .option("-f, --follow", "go on until the end")
    .option("-p, --previous", "of the instance before the last restart")
    .option("--all-containers", "of all containers")
    .option("--tail <lines>", "only the last lines", wholeNumberFrom(-1))
    .option("--since <time>", "only what is newer than this, such as 5m", parseDuration)
    .option("--timestamps", "begin each line with its time")
    .action((name, options) => exitWith(async () => (await import("./commands/logs.ts")).logs(name, options)));

  command("exec <name> <command...>", "run a command in a container; put -- before it", { hasContainer: true })
    .option("-i, --stdin", "pass the input on")
    .option("-t, --tty", "give it a terminal")
    .action((name, words, options) =>
      exitWith(async () => (await import("./commands/exec.ts")).exec(name, words, options)),
    );

  command("port-forward <name> <ports...>", "forward PORT or LOCAL:PORT to a pod")
    .option("--address <address>", "where to listen", "127.0.0.1")
    .action((name, ports, options) =>
      exitWith(async () => (await import("./commands/port-forward.ts")).portForward(name, ports, options)),
    );

  command("cp <source> <destination>", "copy to or from NAME:PATH or pvc/NAME:PATH", { hasContainer: true }).action(
    (source, destination, options) =>
      exitWith(async () => (await import("./commands/cp.ts")).cp(source, destination, options)),
  );

  command("delete [names...]", "stop a Job or pod and remove its logs; or remove pvc/NAME")
    .option("--all", "all Jobs and pods")
    .option("--grace-period <seconds>", "in place of the pod's own", wholeNumberFrom(0))
    .option("--keep-logs", "only stop it")
    .option("--force", "kill it, and give the run up if its backend does not answer")
    .option("--no-wait", "return before it has stopped")
    .action((names, options) => exitWith(async () => (await import("./commands/delete.ts")).remove(names, options)));
}
