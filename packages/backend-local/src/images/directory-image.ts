import { chmodSync, lstatSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { resolveUnder } from "../processes/find-command.ts";

const USUALLY_WRITTEN = ["/etc", "/tmp", "/var/tmp", "/run", "/root"];

/** An overlay cannot copy up what belongs to an id outside the container, so these directories are made in advance. */
export function makeWritable(lower: string, upper: string, paths: readonly string[]): void {
  for (const path of [...USUALLY_WRITTEN, ...paths]) {
    let reached = "/";
    for (const name of resolveUnder(lower, path).split("/").filter(Boolean)) {
      reached = join(reached, name);
      const stats = lstatSync(lower + reached, { throwIfNoEntry: false });
      if (!stats?.isDirectory()) break;
      mkdirSync(upper + reached, { recursive: true });
      chmodSync(upper + reached, (stats.mode & 0o7777) | 0o700);
    }
  }
}
