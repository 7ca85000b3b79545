import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, openSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { readTextIfPresent } from "@podferry/system/files";
import type { RunDir } from "./run-dir.ts";

const LOG_FILE = "supervisor.log";

/** In a session of its own, so that nothing that happens to the terminal reaches it. */
export function startSupervisor(dir: RunDir): ChildProcess {
  const log = openSync(join(dir.path, LOG_FILE), "a", 0o600);
  const args = [...process.execArgv, realpathSync(process.argv[1] ?? ""), "supervise", dir.path];
  const child = spawn(process.execPath, args, { detached: true, cwd: "/", stdio: ["ignore", log, log] });
  closeSync(log);
  child.on("error", () => {}).unref();
  return child;
}

export function lastWordsOfSupervisor(dir: RunDir): string {
  const text = readTextIfPresent(join(dir.path, LOG_FILE)) ?? "";
  return text
    .slice(Math.max(text.lastIndexOf("podferry: "), text.length - 1000, 0))
    .replace("podferry: ", "")
    .trim();
}
