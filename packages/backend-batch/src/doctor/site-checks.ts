import type { Check } from "@podferry/core";
import { runCheck } from "@podferry/provider-kit/checks";
import type { BatchConfig } from "../config.ts";
import { runChecked } from "../ssh/checked-run.ts";
import type { SiteShell } from "../ssh/site-shell.ts";

export async function* checkSite(shell: SiteShell, { workDir }: BatchConfig): AsyncIterable<Check> {
  const trials = [
    { name: "login", script: 'echo "$(id -un) on $(uname -n)"', fix: "correct backend.ssh" },
    {
      name: "work directory",
      script: 'mkdir -p "$1" && file=$(mktemp "$1/.XXXXXX") && echo . >"$file" && rm "$file" && echo "$1 is writable"',
      fix: "set backend.workDir to a directory that the account can write",
    },
  ];
  for (const { name, script, fix } of trials) {
    const trial = async (): Promise<string> =>
      String(await runChecked(shell, `check the ${name}`, script, { args: [workDir] })).trim();
    const check = await runCheck(name, trial, fix);
    yield check;
    if (check.result === "failed") return;
  }
}
