/** What a command shows while it waits: on a terminal one line that changes, and elsewhere a sweep's progress now and then. */
import type { Transfer } from "@podferry/system/transfers";
import { isSweep, type RunState } from "../runs/record.ts";
import { progressOf, summarizeJob } from "./job-summary.ts";
import { formatAge } from "./table.ts";
import { note, showStatus } from "./terminal.ts";

const REFRESH_MS = 250;
/** Lines come less often the longer the wait is. */
const LEAST_MS = 1000;
const MOST_MS = 60_000;

export function describeTransfer({ what, doneBytes, totalBytes }: Transfer): string {
  const [done, total] = [doneBytes, Math.max(doneBytes, totalBytes)].map((bytes) => (bytes / 1e6).toFixed(1));
  return `${what}: ${done} of ${total} MB`;
}

function waitOf(state: RunState, workloads: readonly number[]): string | undefined {
  const pods = workloads.flatMap((workload) => state.podsOf(workload));
  if (pods.some(({ status }) => status?.phase === "Running")) return undefined;
  const waiting = pods.find(({ status }) => status?.phase === "Pending" && status.message);
  return waiting && `${waiting.status?.message} (${formatAge(Date.now() - waiting.createdAtMs)})`;
}

/** The result stops it. */
export function showActivity(state: RunState, workloads: readonly number[], { hasLines = true } = {}): () => void {
  const beganMs = Date.now();
  const sweeps = workloads.filter((workload) => isSweep(state.workloadOf({ workload }).job));
  const progress = (): string[] =>
    sweeps.flatMap((it) =>
      state.workloads[it]?.endedAtMs || state.pods.size === 0 ? [] : progressOf(summarizeJob(state, it)),
    );
  let shown: readonly string[] = [];
  let dueMs = 0;
  function refresh(): void {
    if (process.stderr.isTTY) {
      const { transfers = [], hasCaughtUp } = state.run;
      const wait =
        transfers.length > 0 ? transfers.map(describeTransfer) : hasCaughtUp ? waitOf(state, workloads) : "connecting";
      showStatus([...progress(), wait ?? []].flat().join("; "));
      return;
    }
    if (!hasLines || Date.now() < dueMs) return;
    const lines = progress();
    for (const line of lines) if (!shown.includes(line)) note(line);
    shown = lines;
    if (lines.length > 0) dueMs = Date.now() + Math.min(Math.max((Date.now() - beganMs) / 10, LEAST_MS), MOST_MS);
  }
  let wasReachable = true;
  const stopListening = state.onChange(() => {
    const { unreachable } = state.run;
    if (wasReachable === !unreachable) return;
    wasReachable = !unreachable;
    note(unreachable ? `waiting for the backend: ${unreachable}` : "the backend is reachable again");
  });
  const timer = setInterval(refresh, REFRESH_MS + state.pods.size / 20);
  return () => {
    stopListening();
    clearInterval(timer);
    showStatus("");
  };
}
