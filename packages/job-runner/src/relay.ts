import { openSync } from "node:fs";
import { connect } from "node:net";

/** By descriptor, because a socket's path holds only about 100 bytes. */
export function socketIn(dir: string): string {
  return `/proc/self/fd/${openSync(dir, "r")}/runner.sock`;
}

/** What `srun` or `condor_ssh_to_job` runs inside a job: it joins its standard streams to the runner's socket. */
export function relay(dir: string): void {
  const socket = connect(socketIn(dir));
  process.stdin.pipe(socket).pipe(process.stdout);
  process.stdout.on("error", () => socket.destroy());
  socket.on("close", () => process.stdin.destroy());
  socket.on("error", (error) => {
    process.stderr.write(`the job's runner does not answer: ${error.message}\n`);
    process.exitCode = 1;
  });
}
