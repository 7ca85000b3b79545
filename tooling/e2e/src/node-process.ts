import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { eventually } from "./eventually.ts";

/** Made by `pnpm build`. */
export const PODFERRY_MAIN = fileURLToPath(new URL("../../../apps/cli/dist/main.js", import.meta.url));

/** One run of `podferry node`. */
export class NodeProcess {
  /** All that it has logged. */
  output = "";
  readonly exited: Promise<number | null>;
  private readonly child: ChildProcess;

  constructor(configFile: string, env: Readonly<Record<string, string>> = {}, uid?: number) {
    this.child = spawn(process.execPath, [PODFERRY_MAIN, "node", "--config", configFile], {
      env: { ...process.env, ...env },
      uid,
      gid: uid,
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.child.stderr?.setEncoding("utf8").on("data", (chunk: string) => {
      this.output += chunk;
    });
    const kill = (): void => void this.child.kill("SIGKILL");
    process.on("exit", kill);
    this.exited = once(this.child, "close").then(([code]) => {
      process.off("exit", kill);
      return code;
    });
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  get running(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  /** Waits until the node has registered, and returns the port of its kubelet API. */
  async ready(): Promise<number> {
    const readyLine = (): string | undefined => this.output.match(/^.*"the node is ready".*\n/m)?.[0];
    await eventually("podferry node to start", () => readyLine() ?? !this.running).catch(() => {});
    const line = readyLine();
    if (line === undefined) throw new Error(`podferry node did not start:\n${this.output}`);
    return JSON.parse(line).port;
  }

  stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
    this.child.kill(signal);
    return this.exited;
  }
}
