import { join } from "node:path";
import { readTextIfPresent } from "@podferry/system/files";
import { currentBoot } from "../processes/process-table.ts";

/** The last of a sandbox's files to be written. */
export const BOOT_FILE = "boot";

export function predatesBoot(sandboxDir: string): boolean {
  const boot = readTextIfPresent(join(sandboxDir, BOOT_FILE));
  return boot !== undefined && boot !== currentBoot();
}
