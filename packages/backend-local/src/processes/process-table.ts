import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { errorCode, ifPresent } from "@podferry/system/files";
import { readIfPresent } from "../files.ts";

interface ProcessInfo {
  readonly pid: number;
  readonly parent: number;
  /** The session's leader or, where the system does not tell it, the process group's. */
  readonly leader: number;
  /** On a clock of the system's choosing. With the pid, it names one process within a boot. */
  readonly bornMs: number;
  readonly cpuMs: number;
}

/** Zombies count as gone. */
interface ProcessTable {
  bootId(): string;
  find(pid: number): ProcessInfo | undefined;
  all(): ProcessInfo[];
  childrenOf(pid: number): number[];
  commandLine(pid: number): string;
  residentBytes(pid: number): number;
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

function scanForChildren(table: ProcessTable, pid: number): number[] {
  return table.all().flatMap((info) => (info.parent === pid ? [info.pid] : []));
}

export const procTable: ProcessTable = {
  bootId: () => readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim(),
  find(pid) {
    try {
      return parseProcStat(readIfPresent(`/proc/${pid}/stat`) ?? "");
    } catch (error) {
      // Under `hidepid`, another user's.
      if (errorCode(error) === "EPERM" || errorCode(error) === "EACCES") return undefined;
      throw error;
    }
  },
  all: () => readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) && procTable.find(Number(name))) || []),
  childrenOf(pid) {
    const threads = ifPresent(() => readdirSync(`/proc/${pid}/task`)) ?? [];
    const lists = threads.map((thread) => readIfPresent(`/proc/${pid}/task/${thread}/children`));
    // Not every kernel has these files.
    if (lists.includes(undefined)) return scanForChildren(procTable, pid);
    return lists.flatMap((list) => list?.match(/\d+/g)?.map(Number) ?? []);
  },
  commandLine: (pid) => readIfPresent(`/proc/${pid}/cmdline`) ?? "",
  residentBytes: (pid) => Number(readIfPresent(`/proc/${pid}/status`)?.match(/^VmRSS:\s*(\d+)/m)?.[1] ?? 0) * 1024,
};

function ask(command: string, ...args: readonly string[]): string {
  const { stdout, error } = spawnSync(command, args, { encoding: "utf8", env: { LC_ALL: "C", TZ: "UTC" } });
  if (error) throw error;
  return stdout.trim();
}

function listWithPs(...selection: readonly string[]): ProcessInfo[] {
  const columns = ["pid", "ppid", "pgid", "stat", "time", "lstart"].flatMap((column) => ["-o", `${column}=`]);
  return ask("/bin/ps", ...selection, ...columns)
    .split("\n")
    .flatMap((line) => {
      const [pid, parent, leader, state, time, ...born] = line.trim().split(/\s+/);
      if (time === undefined || state?.startsWith("Z")) return [];
      const [seconds = 0, minutes = 0, hours = 0, days = 0] = time.split(/[:-]/).map(Number).reverse();
      return {
        pid: Number(pid),
        parent: Number(parent),
        leader: Number(leader),
        bornMs: Date.parse(`${born.join(" ")} UTC`),
        cpuMs: (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000,
      };
    });
}

/** For macOS, which has no /proc. */
export const psTable: ProcessTable = {
  bootId: () => ask("/usr/sbin/sysctl", "-n", "kern.bootsessionuuid"),
  find: (pid) => listWithPs("-p", String(pid))[0],
  all: () => listWithPs("-A"),
  childrenOf: (pid) => scanForChildren(psTable, pid),
  commandLine: (pid) => ask("/bin/ps", "-ww", "-p", String(pid), "-o", "args="),
  residentBytes: (pid) => Number(ask("/bin/ps", "-p", String(pid), "-o", "rss=")) * 1024,
};

export const processes: ProcessTable = process.platform === "linux" ? procTable : psTable;

let bootId: string | undefined;

export function currentBoot(): string {
  bootId ??= processes.bootId();
  return bootId;
}
