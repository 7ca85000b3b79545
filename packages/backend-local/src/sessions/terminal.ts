import { execFile } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Session } from "@podferry/core";
import { readTextIfPresent } from "@podferry/system/files";
import type { HostCommand } from "../launchers/launcher.ts";
import { requireTool } from "../processes/find-command.ts";

const NAME_POLL_MS = 5;

function quote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

/** The file that names a terminal: the container's, or that of one exec. */
export function terminalRecord(dir: string, session = "main"): string {
  return join(dir, `tty-${session}`);
}

/** `script` lends a terminal without a native addon, and keeps it while podferry is down. */
export function onTerminal({ argv, env }: HostCommand, record: string): HostCommand {
  const script = requireTool("script", "util-linux");
  const line = `tty >${quote(record)}; exec ${argv.map(quote).join(" ")}`;
  return { argv: [script, "-qefc", line, "/dev/null"], env: { ...env, SHELL: "/bin/sh" } };
}

/** Sizes are applied in order, from the moment that the terminal exists. */
export function terminalResizer(record: string, isOver: () => boolean): Session["resize"] {
  let queue = Promise.resolve();
  async function apply(columns: number, rows: number): Promise<void> {
    while (!isOver()) {
      const device = readTextIfPresent(record)?.match(/^(\/dev\/\S+)\n/)?.[1];
      if (device === undefined) await sleep(NAME_POLL_MS);
      else {
        const args = ["-F", device, "cols", String(columns), "rows", String(rows)];
        return new Promise((resolve) => execFile("/bin/stty", args, () => resolve()));
      }
    }
  }
  return ({ columns, rows }) => {
    queue = queue.then(() => apply(columns, rows)).catch(() => {});
  };
}
