import { mkdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { LocalRuntimeOptions } from "../options.ts";
import { DEFAULT_PATH, requireTool } from "../processes/find-command.ts";
import { commandOf, environmentOf, gpusOf, requireCommand } from "./container-process.ts";
import { wrapInEnv } from "./env-wrapper.ts";
import { CannotStart, type ExecContext, type HostCommand, type Launcher } from "./launcher.ts";

export function plainLauncher(options: LocalRuntimeOptions): Launcher {
  const envTool = requireTool("env", "coreutils");

  function run(execContext: ExecContext, command: readonly string[], prelude: string): HostCommand {
    const { argv, env } = wrapInEnv(execContext, command, { envTool, changesDirectory: false });
    requireCommand(execContext, command);
    return { argv: ["/bin/sh", "-c", `${prelude}cd "$0" && exec "$@"`, execContext.cwd, ...argv], env };
  }

  return {
    name: "plain",
    async prepare(spec, dir) {
      // The nearest thing to a root of its own: relative paths and dotfiles land here, and not on the host.
      const home = join(dir, "home");
      mkdirSync(home, { recursive: true });
      const cwd = spec.container.workingDir ? resolve("/", spec.container.workingDir) : home;
      if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
        throw new CannotStart(`workingDir ${cwd} does not exist, and the plain launcher makes nothing on the host`);
      const defaults = { PATH: DEFAULT_PATH, HOME: home, ...gpusOf(spec, options) };
      const execContext = { env: environmentOf(spec, Object.entries(defaults)), cwd };
      return { ...run(execContext, commandOf(spec), "echo $$ >pid; "), execContext, certain: true };
    },
    enter: async ({ execContext }, command) => run(execContext, command, ""),
  };
}
