import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import type { ClaimHost } from "@podferry/core";

/** For a backend whose pods run on this machine. */
export function localClaimHost(stateDir: string): ClaimHost {
  return {
    claimsDir: join(stateDir, "claims"),
    async exec(script, args) {
      const child = spawn("/bin/sh", ["-c", `umask 077\n${script}`, "sh", ...args]);
      const { stdin, stdout, stderr } = child;
      const exitCode = once(child, "exit").then(([code]) => code ?? 1);
      return { stdin, stdout, stderr, exitCode, close: () => void child.kill() };
    },
    close: async () => {},
  };
}
