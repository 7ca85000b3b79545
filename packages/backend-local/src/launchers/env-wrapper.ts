import { basename, dirname } from "node:path";
import { CannotStart, type ExecContext, type HostCommand } from "./launcher.ts";

const PREFIX = "PODFERRY_";

interface WrapperOptions {
  readonly envTool: string;
  /** BSD's `env` cannot. */
  readonly changesDirectory: boolean;
  readonly restoresSignals?: boolean;
}

/**
 * The last stage of a launch that uses the host's programs. Each variable and argument travels in a numbered variable, which `env -S` puts in
 * place. So no shell drops an odd name, no command line shows a secret, and a pod's `LD_PRELOAD` reaches no launcher.
 */
export function wrapInEnv({ env, cwd }: ExecContext, command: readonly string[], options: WrapperOptions): HostCommand {
  // `env` would take such a command for one more variable.
  const argv = command[0]?.includes("=") ? ["nice", "-n", "0", "--", ...command] : command;
  const values = [cwd, ...env.map(([name, value]) => `${name}=${value}`), ...argv];
  if (values.some((value) => value.includes("\0")))
    throw new CannotStart("an argument or environment variable contains a nul byte");
  const names = values.map((_, index) => PREFIX + index);
  const [directory, ...words] = names.map((name) => `"\${${name}}"`);
  const flags = [
    "-i",
    ...(options.changesDirectory ? [`-C ${directory}`] : []),
    ...(options.restoresSignals ? ["--default-signal"] : []),
  ];
  // It names itself by this path when it fails, which tells its failure from the command's.
  const tool = `${dirname(options.envTool)}/./${basename(options.envTool)}`;
  return {
    argv: [tool, "-S", [...flags, "--", ...words].join(" ")],
    env: Object.fromEntries(values.map((value, index) => [PREFIX + index, value])),
  };
}

/** Whether a process with this command line has yet to become the container's command. */
export function isLaunchStage(commandLine: string): boolean {
  return commandLine === "" || commandLine.includes(`"\${${PREFIX}1}"`) || /^\w+ runtime parent/.test(commandLine);
}
