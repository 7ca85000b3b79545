import { connect } from "node:net";

export const SOCKET_NAME = "runner.sock";

/** What `srun` or `condor_ssh_to_job` runs inside a job: it joins its standard streams to the runner's socket. */
export function relay(dir: string): void {
  process.chdir(dir);
  const socket = connect(SOCKET_NAME);
  process.stdin.pipe(socket).pipe(process.stdout);
  process.stdout.on("error", () => socket.destroy());
  socket.on("close", () => process.stdin.destroy());
  socket.on("error", (error) => {
    process.stderr.write(`the job's runner does not answer: ${error.message}\n`);
    process.exitCode = 1;
  });
}
