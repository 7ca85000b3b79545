import { readdirSync, readlinkSync } from "node:fs";

/** A shim lives as long as its container, and works in a directory named for its pod. */
export async function leftovers(podUid) {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`).includes(podUid) ? [`process ${pid}`] : [];
    } catch {
      return [];
    }
  });
}
