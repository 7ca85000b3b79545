import { ifPossible } from "@podferry/system/if-possible";
import type { Command } from "commander";
import { loadStateDir } from "../config/load.ts";
import { workloadName } from "../runs/record.ts";
import { RunDir } from "../runs/run-dir.ts";

/** Each asks podferry itself, and falls back on file names. */
export const SCRIPTS = {
  bash: `_podferry() {
  local IFS=$'\\n'
  COMPREPLY=($("$1" __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _podferry podferry
`,
  zsh: `#compdef podferry
_podferry() {
  local -a found=(\${(f)"$(\${words[1]} __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  compadd -a found || _files
}
compdef _podferry podferry
`,
  fish: `complete -c podferry -a '(podferry __complete -- (commandline -opc)[2..] (commandline -ct | string collect -a) 2>/dev/null)'
`,
};

const TAKE_NAMES = ["get", "describe", "wait", "logs", "exec", "port-forward", "delete"];

/** From the files alone: a key press must not wait for a site. */
async function names(config: string | undefined, withPods: boolean): Promise<string[]> {
  return RunDir.list(await loadStateDir(config)).flatMap((dir) => {
    const state = ifPossible(() => dir.readState());
    const own = state?.definition.workloads.flatMap((workload, at) =>
      state.workloads[at]?.isRemoved ? [] : workloadName(workload),
    );
    const pods = withPods
      ? [...(state?.pods.values() ?? [])].flatMap(({ name, isRemoved }) => (isRemoved ? [] : name))
      : [];
    return [...(own ?? []), ...pods];
  });
}

/** The last of `words` is the one being typed. */
export async function complete(program: Command, words: readonly string[]): Promise<string[]> {
  const [typed = "", before] = words.toReversed();
  const help = program.createHelp();
  const command = words.length > 1 ? program.commands.find((each) => each.name() === words[0]) : program;
  const option = command?.options.find(
    ({ long, short, required }) => required && before && [long, short].includes(before),
  );
  async function candidates(): Promise<readonly string[]> {
    if (!command || option) return option?.argChoices ?? [];
    if (typed.startsWith("-")) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
    if (command === program) return help.visibleCommands(program).map((each) => each.name());
    if (!TAKE_NAMES.includes(command.name())) return command.registeredArguments[0]?.argChoices ?? [];
    return names(
      words.find((_, at) => words[at - 1] === "--config"),
      typed.includes("-"),
    );
  }
  return [...new Set(await candidates())].filter((word) => word.startsWith(typed));
}
