import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const ASK_AGAIN_MS = 20_000;
const LONGEST_PAUSE_MS = 30 * 60_000;

/** A long grace period must not take a short job's time. `times` is the job's start and end, in seconds. */
export function stopDueMs(times: string, graceSeconds: number): number | undefined {
  const [, start, end] = /^(\d+) (\d+)$/m.exec(times)?.map(Number) ?? [];
  if (start === undefined || end === undefined) return undefined;
  return (end - Math.min(graceSeconds, (end - start) / 4)) * 1000;
}

/**
 * Resolves when the pods must stop to be done by the Slurm job's end. Its warning comes up to a minute too early, and
 * an administrator may extend the job after it, so only the scheduler's present word ends any work.
 */
export async function untilOutOfTime(jobId: string, graceSeconds: () => number): Promise<void> {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("SQUEUE_"));
  const options = { env: { ...Object.fromEntries(inherited), SLURM_TIME_FORMAT: "%s" }, timeout: ASK_AGAIN_MS };
  for (let asked = 1; ; asked++) {
    const asking = promisify(execFile)("squeue", ["--noheader", `--jobs=${jobId}`, "--format=%S %e"], options);
    const { stdout } = await asking.catch(() => ({ stdout: "" }));
    const dueMs = stopDueMs(stdout, graceSeconds());
    const leftMs = (dueMs ?? Number.POSITIVE_INFINITY) - Date.now();
    if (leftMs <= 0) return;
    const pauseMs = dueMs === undefined ? asked * ASK_AGAIN_MS : Math.max(leftMs / 2, ASK_AGAIN_MS);
    await sleep(Math.min(leftMs, pauseMs, LONGEST_PAUSE_MS));
  }
}
