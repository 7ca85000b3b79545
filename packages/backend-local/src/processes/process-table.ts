import { readdirSync, readFileSync } from "node:fs";
import { errorCode, ifPresent, readTextIfPresent } from "@podferry/system/files";

interface ProcessInfo {
  readonly pid: number;
  readonly parent: number;
  /** The session's. */
  readonly leader: number;
  /** Since the boot. With the pid, it names one process within a boot. */
  readonly bornMs: number;
  readonly cpuMs: number;
}

const TICK_MS = 10;

export function parseProcStat(text: string): ProcessInfo | undefined {
  // The name, in brackets, may hold anything.
  const [state, ...rest] = text.slice(text.lastIndexOf(")") + 2).split(" ");
  const field = (number: number): number => Number(rest[number - 4]);
  // A first thread that has ended shows as a zombie while the others run.
  if (rest.length < 19 || state === "X" || (state === "Z" && field(20) <= 1)) return undefined;
  return {
    pid: Number.parseInt(text, 10),
    parent: field(4),
    leader: field(6),
    bornMs: field(22) * TICK_MS,
    cpuMs: (field(14) + field(15) + field(16) + field(17)) * TICK_MS,
  };
}

/** Zombies count as gone. */
export const processes = {
  find(pid: number): ProcessInfo | undefined {
    try {
      return parseProcStat(readTextIfPresent(`/proc/${pid}/stat`) ?? "");
    } catch (error) {
      // Under `hidepid`, another user's.
      if (errorCode(error) === "EPERM" || errorCode(error) === "EACCES") return undefined;
      throw error;
    }
  },
  all: (): ProcessInfo[] =>
    readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) && processes.find(Number(name))) || []),
  childrenOf(pid: number): number[] {
    const threads = ifPresent(() => readdirSync(`/proc/${pid}/task`)) ?? [];
    const lists = threads.map((thread) => readTextIfPresent(`/proc/${pid}/task/${thread}/children`));
    // Not every kernel has these files.
    if (lists.includes(undefined)) return processes.all().flatMap((it) => (it.parent === pid ? it.pid : []));
    return lists.flatMap((list) => list?.match(/\d+/g)?.map(Number) ?? []);
  },
  commandLine: (pid: number): string => readTextIfPresent(`/proc/${pid}/cmdline`) ?? "",
  residentBytes: (pid: number): number =>
    Number(readTextIfPresent(`/proc/${pid}/status`)?.match(/^VmRSS:\s*(\d+)/m)?.[1] ?? 0) * 1024,
};

let bootId: string | undefined;

export function currentBoot(): string {
  bootId ??= readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  return bootId;
}
