import { type ChildProcess, spawn } from "node:child_process";
import { eventually } from "../eventually.ts";

/** A program that runs until it is stopped, or until the tests end. */
export class Daemon {
  output = "";
  /** Its exit code, or the signal that ended it. */
  readonly ended: Promise<number | string | null>;
  readonly #child: ChildProcess;

  constructor(file: string, args: readonly string[]) {
    const child = spawn(file, args, { stdio: ["ignore", "pipe", "pipe"] });
    const keep = (chunk: Buffer): void => {
      this.output += chunk;
    };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", keep);
    const kill = (): boolean => child.kill("SIGKILL");
    process.on("exit", kill);
    this.#child = child;
    this.ended = new Promise((resolve) => child.once("close", (code, signal) => resolve(code ?? signal)));
    void this.ended.then(() => process.off("exit", kill));
  }

  /** Waits for output that matches. Rejects with all the output if the program ends first. */
  async line(pattern: RegExp): Promise<string> {
    const finished = (): boolean => this.#child.stderr?.closed === true;
    await eventually(String(pattern), () => pattern.test(this.output) || finished());
    const match = pattern.exec(this.output);
    if (match === null) throw new Error(`exited ${await this.ended}: ${this.output}`);
    return match[0];
  }

  stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | string | null> {
    this.#child.kill(signal);
    return this.ended;
  }
}
