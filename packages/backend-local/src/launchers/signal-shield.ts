import { spawnSync } from "node:child_process";
import { requireTool } from "../processes/find-command.ts";

const IGNORE = "--ignore-signal=HUP,INT,QUIT,TERM";

let shield: readonly string[] | undefined;

/**
 * Goes before `bwrap` or `nsenter`, which would die of a signal meant for the command: a terminal's Ctrl-C, or a
 * scheduler's SIGTERM to every process. The `env` wrapper must undo it. Empty before coreutils 8.31, which cannot.
 */
export function signalShield(): readonly string[] {
  const env = requireTool("env", "coreutils");
  shield ??= spawnSync(env, [IGNORE], { env: {} }).status === 0 ? [env, IGNORE] : [];
  return shield;
}
