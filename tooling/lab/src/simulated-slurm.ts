import { chmod, mkdir, mkdtemp, readdir, readFile, rename, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** `lost-reply` takes the job and then reports a time-out. `down` takes nothing. */
export type SimulatedFault = "submit-limit" | "lost-reply" | "down";

export interface SimulatedSlurm {
  /** For `backend.setup`: puts the simulated commands first on PATH. */
  readonly setup: string;
  /** Writable by every account, and removed with the rest: a place for `backend.workDir`. */
  readonly dir: string;
  /** Holds until the next call. */
  setFault(fault: SimulatedFault | undefined): Promise<void>;
  /** How often a command has been run. */
  calls(command: "sbatch" | "squeue" | "scancel"): Promise<number>;
  /** Lists every job as running. Nothing runs: the caller plays the runners. */
  startAll(): Promise<void>;
  remove(): Promise<void>;
}

// A job is a file that holds its line of squeue's output. Its id is its line number in the log of calls.
const COMMANDS = `#!/bin/sh
tool=\${0##*/} state=\${0%/*}/..
umask 000
read -r fault <"$state/fault"
for word; do case $word in --job-name=*|--name=*) name=\${word#*=} ;; esac; done
echo "$tool $$" >>"$state/calls"
fail() { echo "$tool: error: $1" >&2; exit 1; }
[ "$fault" != down ] || fail "Unable to contact slurm controller (connect failure)"
case $tool in
  sbatch)
    [ "$fault" != submit-limit ] || fail QOSMaxSubmitJobPerUserLimit
    id=$(grep -nx "sbatch $$" "$state/calls" | tail -n 1)
    id=\${id%%:*}
    echo "$id|$name|PENDING|0|0|n/a|Priority" >"$state/jobs/$id"
    [ "$fault" != lost-reply ] || fail "Batch job submission failed: Socket timed out on send/recv operation"
    echo "$id" ;;
  squeue) find "$state/jobs" -type f -exec cat {} + 2>/dev/null ;;
  scancel)
    cd "$state/jobs" || exit
    if [ -n "$name" ]; then rm -f $(grep -rlF "|$name|" .); elif [ "\${1#-}" = "$1" ]; then rm -f "$@"; fi ;;
esac
exit 0
`;

/** A Slurm whose jobs never run. It serves scale and fault injection; all else is tested on the real one. */
export async function simulateSlurm(): Promise<SimulatedSlurm> {
  const dir = await mkdtemp(join(tmpdir(), "podferry-simulated-"));
  const setFault = (fault: SimulatedFault | undefined): Promise<void> =>
    writeFile(join(dir, "fault"), `${fault ?? ""}\n`);
  await Promise.all([mkdir(join(dir, "bin")), mkdir(join(dir, "jobs")), setFault(undefined)]);
  await writeFile(join(dir, "commands"), COMMANDS, { mode: 0o755 });
  await writeFile(join(dir, "calls"), "");
  for (const tool of ["sbatch", "squeue", "scancel", "sacct"]) await symlink("../commands", join(dir, "bin", tool));
  await Promise.all([chmod(dir, 0o777), chmod(join(dir, "jobs"), 0o777), chmod(join(dir, "calls"), 0o666)]);
  return {
    setup: `export PATH=${dir}/bin:$PATH`,
    dir,
    setFault,
    async calls(command) {
      const lines = (await readFile(join(dir, "calls"), "utf8")).split("\n");
      return lines.filter((line) => line.startsWith(`${command} `)).length;
    },
    async startAll() {
      for (const id of await readdir(join(dir, "jobs"))) {
        const path = join(dir, "jobs", id);
        await writeFile(join(dir, "draft"), (await readFile(path, "utf8")).replace("|PENDING|", "|RUNNING|"));
        await rename(join(dir, "draft"), path);
      }
    },
    remove: () => rm(dir, { recursive: true, force: true }),
  };
}
