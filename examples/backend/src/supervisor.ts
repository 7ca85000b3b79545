// Runs one container instance and records what it does. It is a process of its own, so that pods outlive podferry.
import { execFileSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import { constants } from "node:os";
import type { Exit, StartResult } from "podferry/backend";

export type Launch = { argv: string[]; env: Record<string, string>; cwd: string };
export type Start = { result: StartResult; pid?: number; supervisorPid: number };
export type Line = { atMs: number; latin1: string };

const [dir = "", launchFile = ""] = process.argv.slice(2);
const { argv, env, cwd }: Launch = JSON.parse(fs.readFileSync(launchFile, "utf8"));

function record(name: string, value: Start | Exit): void {
  fs.writeFileSync(`${dir}/draft`, JSON.stringify(value));
  fs.renameSync(`${dir}/draft`, `${dir}/${name}`);
}

function log(lines: readonly string[]): void {
  fs.appendFileSync(`${dir}/log`, lines.map((latin1) => `${JSON.stringify({ atMs: Date.now(), latin1 })}\n`).join(""));
}

// This throws in a second supervisor of the same instance, so the command runs at most once.
fs.mkdirSync(dir);
log([]);
// Node's own pipes are sockets, on which `>/dev/stderr` fails.
execFileSync("mkfifo", [`${dir}/output`]);
const output = fs.createReadStream(`${dir}/output`, "latin1");
const writer = fs.openSync(`${dir}/output`, "r+");
await new Promise((resolve) => output.once("open", resolve));
const child = spawn(argv[0] ?? "", argv.slice(1), { env, cwd, stdio: ["ignore", writer, writer], detached: true });
fs.closeSync(writer);

const started = (result: StartResult): void => record("start", { result, pid: child.pid, supervisorPid: process.pid });
const id = `template://${process.pid}`;
child.on("error", ({ message }) => started({ outcome: "failed", id, message }));
child.on("spawn", () => started({ outcome: "started", id, startedAtMs: Date.now() }));
const exited = new Promise<Exit>((resolve) => {
  child.on("exit", (code, signal) => {
    resolve({
      outcome: "exited",
      exitCode: signal ? 128 + constants.signals[signal] : Number(code),
      finishedAtMs: Date.now(),
    });
    // What the command left behind ends with it.
    spawn("sh", ["-c", `kill -9 -${child.pid}`], { stdio: "ignore" });
  });
});

let unfinished = "";
for await (const text of output) {
  const lines = `${unfinished}${text}`.split("\n");
  unfinished = lines.pop() ?? "";
  log(lines.map((line) => `${line}\n`));
}
if (unfinished !== "") log([unfinished]);
if (child.pid !== undefined) record("exit", await exited);
