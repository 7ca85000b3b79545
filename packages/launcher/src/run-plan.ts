import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { encodePlan, PLAN_FD, parseReport, REPORT_FD, type Report, type Step } from "./plan.ts";

/** For `spawn`: whatever `first` gives the first descriptors, then the launcher's two. */
export function withPlanPipes(...first: readonly ("pipe" | "ignore")[]): ("pipe" | "ignore")[] {
  return [...first, ...Array<"ignore">(PLAN_FD - first.length).fill("ignore"), "pipe", "pipe"];
}

/** Resolves once the command has started or failed to, or the launcher has gone. */
export function sendPlan(child: ChildProcess, plan: Buffer): Promise<Report> {
  const pipes: readonly unknown[] = child.stdio;
  (pipes[PLAN_FD] as Writable).on("error", () => {}).end(plan);
  const report = (pipes[REPORT_FD] as Readable).setEncoding("utf8").on("error", () => {});
  return new Promise((resolve) => {
    let said = "";
    const settle = (): void => {
      resolve(parseReport(said));
      report.destroy();
    };
    report.on("close", settle).on("data", (more) => {
      said += more;
      if (said.includes("\n")) settle();
    });
  });
}

export interface RunOptions {
  readonly input?: Readable;
  readonly signal?: AbortSignal;
}

/** Returns the child's output once it has ended. If it fails, so does this, in the words of `complaint` or its own. */
export async function outputOf(
  child: ChildProcess,
  input?: Readable,
  complaint?: Promise<string | undefined>,
): Promise<Buffer> {
  const { stdin, stdout, stderr } = child;
  if (!stdin || !stdout || !stderr) throw (await once(child, "error"))[0];
  let inputError: unknown;
  input?.once("error", (error) => {
    inputError = error;
  });
  const feeding = input ? pipeline(input, stdin).catch(() => {}) : stdin.on("error", () => {}).end();
  const [[code], output, said] = await Promise.all([once(child, "exit"), buffer(stdout), text(stderr), feeding]);
  // A program whose input broke off complains of that, and one that gave up breaks its input.
  if (inputError && !/EPIPE|ECONNRESET|Premature close/.test(String(inputError))) throw inputError;
  if (code === 0) return output;
  throw new Error([said.trim().slice(-500), await complaint].filter(Boolean).join(": ") || `exit code ${code}`);
}

/** Runs a plan to its end, and returns what it printed. */
export function runPlan(launcher: string, steps: readonly Step[], { input, signal }: RunOptions = {}): Promise<Buffer> {
  const plan = encodePlan(steps);
  const child = spawn(launcher, [], { stdio: withPlanPipes("pipe", "pipe", "pipe"), signal, killSignal: "SIGKILL" });
  const failure = child.pid === undefined ? undefined : sendPlan(child, plan).then((report) => report.failure);
  return outputOf(child, input, failure);
}

/** Takes the steps in a launcher that then stays, with its namespaces and FUSE servers, until its `stdin` is closed. */
export async function holdPlan(launcher: string, steps: readonly Step[]): Promise<ChildProcess> {
  const child = spawn(launcher, [], { cwd: "/", detached: true, stdio: withPlanPipes("pipe", "ignore", "ignore") });
  if (child.pid === undefined) throw (await once(child, "error"))[0];
  const { hasStarted, failure } = await sendPlan(child, encodePlan([...steps, ["stay"]]));
  if (hasStarted) return child;
  child.stdin?.destroy();
  throw new Error(failure ?? "the launcher was killed");
}
