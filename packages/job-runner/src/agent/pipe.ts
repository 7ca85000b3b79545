import { type ChildProcess, spawn } from "node:child_process";
import type { Duplex } from "node:stream";

const KEPT_STDERR_CHARACTERS = 2000;
const HANG_UP_GRACE_MS = 5000;

const running = new Set<ChildProcess>();

function stop(child: ChildProcess): void {
  try {
    if (running.has(child) && child.exitCode === null && child.pid !== undefined) process.kill(-child.pid, "SIGTERM");
  } catch {
    // It has just ended.
  }
}

process.on("exit", () => running.forEach(stop));

export function pipeCommand(command: string, channel: Duplex): void {
  const child = spawn("sh", ["-c", command], { detached: true });
  let stderr = "";
  running.add(child);
  child.stderr.on("data", (bytes) => {
    stderr = (stderr + bytes).slice(-KEPT_STDERR_CHARACTERS);
  });
  child.stdin.on("error", () => {});
  channel.pipe(child.stdin);
  child.stdout.pipe(channel, { end: false });
  child.on("error", (error) => channel.destroy(error));
  child.on("close", (code) => {
    running.delete(child);
    if (code === 0) channel.end();
    else channel.destroy(new Error(stderr.trim() || `the command ended with ${code ?? "a signal"}`));
  });
  channel.on("close", () => {
    child.stdin.end();
    child.stdout.resume();
    // A command that still waits for its turn in the job reads no input.
    setTimeout(stop, HANG_UP_GRACE_MS, child);
  });
}
