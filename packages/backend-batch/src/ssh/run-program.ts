import { execFile } from "node:child_process";

export interface ProgramResult {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

const TIMEOUT_MS = 60_000;

/** Runs a short-lived program on podferry's own machine, in UTC. One that cannot start says so on `stderr`. */
export function runProgram(
  command: readonly string[],
  options: { cwd?: string; stdin?: string },
): Promise<ProgramResult> {
  const [program = "", ...args] = command;
  const settings = { cwd: options.cwd, timeout: TIMEOUT_MS, env: { ...process.env, TZ: "UTC" } };
  return new Promise((resolve) => {
    const child = execFile(program, args, settings, (error, stdout, stderr) => {
      const silence = error?.killed ? `${program} did not finish in time` : (error?.message ?? "");
      resolve({ ok: error === null, stdout, stderr: stderr.trim() || silence });
    });
    child.stdin?.on("error", () => {}).end(options.stdin);
  });
}
