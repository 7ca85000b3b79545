import { spawn } from "node:child_process";
import { PassThrough } from "node:stream";
import type { Channel } from "./connection.ts";

export function processChannel(command: readonly string[], env: NodeJS.ProcessEnv, cwd?: string): Channel {
  const [program = "", ...args] = command;
  // Detached, so that Ctrl-C in podferry's terminal does not cut the calls that then stop the pod.
  const child = spawn(program, args, { env, cwd, detached: true });
  const stderr = new PassThrough();
  const closed = new Promise<void>((resolve) => child.on("close", () => resolve()));
  child.on("error", (error) => stderr.write(error.message));
  child.stdin.on("error", () => {});
  child.stderr.on("data", (data) => stderr.write(data));
  child.on("close", () => stderr.end());
  return {
    stdin: child.stdin,
    stdout: child.stdout,
    stderr,
    closed,
    close() {
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
      child.kill();
    },
  };
}
