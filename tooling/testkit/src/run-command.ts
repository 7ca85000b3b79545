import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { waitUntil } from "./eventually.ts";

/** Made by `pnpm build`. */
export const PODFERRY_MAIN = fileURLToPath(new URL("../../../apps/cli/dist/main.js", import.meta.url));

export interface CommandOptions {
  /** Default: this checkout's `podferry`. */
  readonly program?: readonly string[];
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  /** With null, its input stays open. */
  readonly input?: string | null;
  readonly uid?: number;
  /** Default: the same number. */
  readonly gid?: number;
}

/** The developer's own config must not send a test's pods to a real site. */
const NO_CONFIG = { PODFERRY_CONFIG: undefined, XDG_CONFIG_HOME: "/nonexistent" };

const children = new Set<ChildProcess>();
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
});

/** A command or a daemon, whose output can be read while it runs. It does not outlive the tests. */
export class RunningCommand {
  stdout = "";
  stderr = "";
  readonly child: ChildProcess;
  /** A process that was killed has no exit code. */
  readonly ended: Promise<{ readonly exitCode: number | null; readonly stdout: string; readonly stderr: string }>;

  constructor(
    args: readonly string[],
    { program = [process.execPath, PODFERRY_MAIN], cwd, env, input, uid, gid = uid }: CommandOptions = {},
  ) {
    const [file = "", ...rest] = [...program, ...args];
    const child = spawn(file, rest, { cwd, env: { ...process.env, ...NO_CONFIG, ...env }, uid, gid });
    this.child = child;
    children.add(child);
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (text: string) => {
        this[stream] += text;
      });
    }
    // A command that refuses its input may not read all of it.
    child.stdin.on("error", () => {});
    if (input !== null) child.stdin.end(input);
    this.ended = once(child, "close").then(([exitCode]) => {
      children.delete(child);
      return { exitCode, stdout: this.stdout, stderr: this.stderr };
    });
  }

  get output(): string {
    return this.stdout + this.stderr;
  }

  /** Until it has ended, and all its output has been read. */
  get running(): boolean {
    return children.has(this.child);
  }

  /** Returns the text that matched. Rejects with all the output if the command ends first. */
  async untilPrinted(wanted: string | RegExp): Promise<string> {
    const find = (): string | false | undefined =>
      typeof wanted === "string" ? this.output.includes(wanted) && wanted : wanted.exec(this.output)?.[0];
    await waitUntil("output", () => find() || !this.running).catch(() => {});
    const found = find();
    if (!found) throw new Error(`expected ${wanted} in the output: ${this.output}`);
    return found;
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
    this.child.kill(signal);
    return (await this.ended).exitCode;
  }
}
