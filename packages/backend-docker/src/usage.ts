import { json } from "node:stream/consumers";
import type { Usage } from "@podferry/core";
import type { Daemon } from "./daemon.ts";

const LIMIT_MS = 30_000;

interface Stats {
  readonly read: string;
  readonly cpu_stats?: { readonly cpu_usage?: { readonly total_usage?: number } };
  readonly memory_stats?: { readonly usage?: number; readonly stats?: Readonly<Record<string, number>> };
}

export async function readUsage(daemon: Daemon, id: string): Promise<Usage | undefined> {
  const query = { stream: false, "one-shot": true };
  const reply = await daemon.stream("GET", `/containers/${id}/stats`, query, AbortSignal.timeout(LIMIT_MS));
  const { read, cpu_stats: cpu, memory_stats: memory } = (await json(reply)) as Stats;
  if (memory?.usage === undefined) return undefined;
  // cgroup v1 has the first name, v2 the second.
  const reclaimable = memory.stats?.total_inactive_file ?? memory.stats?.inactive_file ?? 0;
  return {
    atMs: Date.parse(read),
    cpuNanoseconds: cpu?.cpu_usage?.total_usage ?? 0,
    memoryBytes: Math.max(0, memory.usage - reclaimable),
  };
}
