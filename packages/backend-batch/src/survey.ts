import { KEEP_ALIVE_SECONDS } from "./config.ts";
import { setupLines } from "./provision/setup-script.ts";
import { runChecked } from "./ssh/checked-run.ts";
import { openShell } from "./ssh/open-shell.ts";

/** What a first config needs to know of a site. */
export interface SiteSurvey {
  readonly schedulers: readonly ("slurm" | "htcondor")[];
  /** The scheduler's commands are found only by a login shell. */
  readonly needsLoginShell: boolean;
  /** Those that take jobs now, the default first. */
  readonly partitions: readonly string[];
  /** Directories that the account can write to, the likeliest scratch first. */
  readonly directories: readonly string[];
}

const SCRIPT = `command -v sbatch >/dev/null || command -v condor_submit >/dev/null || echo login-shell
${setupLines(":", 1)}
command -v sbatch >/dev/null && echo slurm && sinfo --noheader --format='partition %a %P'
command -v condor_submit >/dev/null && echo htcondor
me=$(id -un)
for dir in "$SCRATCH" "$PSCRATCH" "$WORK" /scratch/"$me" /scratch/*/"$me" /*/scratch/"$me" /work/"$me" "$HOME/scratch" "$HOME"; do
  [ -n "$dir" ] && [ -d "$dir" ] && [ -w "$dir" ] && echo "directory $dir"
done
true`;

/** `host` is for the system's ssh. Without it, this machine is the submit host. */
export async function surveySite(host: string | undefined): Promise<SiteSurvey> {
  const ssh = host === undefined ? undefined : { host, maxSessions: 10, keepAliveSeconds: KEEP_ALIVE_SECONDS };
  const shell = openShell(ssh, { resolvePath: (path) => path });
  const lines = String(await runChecked(shell, "look at the site", SCRIPT).finally(() => shell.close())).split("\n");
  const after = (start: string): string[] => [
    ...new Set(lines.flatMap((line) => (line.startsWith(start) ? line.slice(start.length) : []))),
  ];
  const partitions = after("partition up ").sort((a, b) => Number(b.endsWith("*")) - Number(a.endsWith("*")));
  return {
    schedulers: (["slurm", "htcondor"] as const).filter((name) => lines.includes(name)),
    needsLoginShell: lines.includes("login-shell"),
    partitions: partitions.map((name) => name.replace(/\*$/, "")),
    directories: after("directory "),
  };
}
