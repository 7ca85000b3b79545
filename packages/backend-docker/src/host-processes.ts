import type { SandboxImage } from "./sandbox-image.ts";

/** The id is checked against the container's cgroup, in case the process has ended and its id has been reused. */
const KILL_IF_INSIDE = 'grep -q "$1" "/proc/$0/cgroup" && kill -9 "$0"';

const NEVER_RAN = 10;

/** A process is stopped before its name is read, so one that is still runc's can no longer become the command. */
const KILL_ALL = `launchers=0 others=0
for file in $(grep -ls "$0" /proc/[0-9]*/cgroup); do
  dir=\${file%/cgroup}
  if kill -STOP "\${dir#/proc/}" && [ "$(cat "$dir/comm")" = 'runc:[2:INIT]' ]; then launchers=1; else others=1; fi
  kill -9 "\${dir#/proc/}"
done
[ $launchers$others != 10 ] || exit ${NEVER_RAN}`;

/** Ends processes of our containers that Docker's API cannot reach, from a helper that sees all of the host's. */
export class HostProcesses {
  constructor(private readonly image: SandboxImage) {}

  async kill(containerId: string, pid: number): Promise<void> {
    await this.#run(KILL_IF_INSIDE, String(pid), containerId);
  }

  /**
   * For a container whose start a stopping daemon cut off. Docker calls it "created", and would leave its processes
   * running even after removing it.
   */
  async killUntracked(containerId: string): Promise<"never ran" | "may have run"> {
    return (await this.#run(KILL_ALL, containerId)) === NEVER_RAN ? "never ran" : "may have run";
  }

  #run(script: string, ...args: readonly string[]): Promise<number | undefined> {
    return this.image.run(["sh", "-c", script, ...args], { PidMode: "host", CapAdd: ["KILL"] });
  }
}
