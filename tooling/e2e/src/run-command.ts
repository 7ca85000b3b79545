import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { eventually } from "./eventually.ts";
import { PODFERRY_MAIN } from "./node-process.ts";

export interface CommandOptions {
  /** Default: this checkout's build. */
  readonly program?: readonly string[];
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string;
  readonly uid?: number;
  /** Default: the same number. */
  readonly gid?: number;
}

/** One call of the `podferry` command, whose output can be read while it runs. */
export class RunningCommand {
  stdout = "";
  stderr = "";
  readonly child: ChildProcess;
  readonly ended: Promise<{ readonly exitCode: number | null; readonly stdout: string; readonly stderr: string }>;

  constructor(
    args: readonly string[],
    { program = [process.execPath, PODFERRY_MAIN], cwd, env, input, uid, gid = uid }: CommandOptions = {},
  ) {
    const [file = "", ...rest] = [...program, ...args];
    const child = spawn(file, rest, { cwd, env: { ...process.env, ...env }, uid, gid });
    this.child = child;
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (text: string) => {
        this[stream] += text;
      });
    }
    // A command that refuses its input may not read all of it.
    child.stdin.on("error", () => {}).end(input);
    this.ended = once(child, "close").then(([exitCode]) => ({ exitCode, stdout: this.stdout, stderr: this.stderr }));
  }

  async untilPrinted(text: string): Promise<void> {
    const output = (): string => this.stdout + this.stderr;
    const hasEnded = this.ended.then(() => true);
    const isSettled = (): Promise<boolean> => Promise.race([hasEnded, output().includes(text)]);
    await eventually(JSON.stringify(text), isSettled).catch(() => {});
    if (!output().includes(text)) throw new Error(`expected ${JSON.stringify(text)} in the output: ${output()}`);
  }
}
