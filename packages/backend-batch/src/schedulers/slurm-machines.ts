import type { Machine } from "./scheduler.ts";

export const SINFO_FORMAT = "NodeList:|,Partition:|,Available:|,StateLong:|,CPUs:|,Memory:|,Gres:|";

const STATES: Readonly<Record<string, string>> = { drain: "drained", inact: "inactive" };
const OUT_OF_SERVICE = /^(down|drain|fail|inval|maint|future|unknown)|\*$/;

/** From entries such as `gpu:a100:4(S:0-1)`, in whose brackets there may be commas. */
function gpusIn(gres: string): Machine["gpus"] {
  const counts = new Map<string, number>();
  for (const entry of gres.replace(/\([^)]*\)/g, "").split(",")) {
    const [, kind = "", count] = /^gpu:(?:([^:]+):)?(?:no_consume:)?(\d+)$/.exec(entry) ?? [];
    if (count) counts.set(kind, (counts.get(kind) ?? 0) + Number(count));
  }
  return Object.fromEntries(counts);
}

export function parseSinfo(text: string): Machine[] {
  return text.split("\n").flatMap((line) => {
    const [name = "", partition = "", available = "", state = "", cpus = "", memory = "", gres = ""] = line
      .split("|")
      .map((field) => field.trim());
    if (!/^\d+$/.test(cpus) || !/^\d+$/.test(memory)) return [];
    const outage =
      available !== "up"
        ? `is ${STATES[available] ?? available}`
        : OUT_OF_SERVICE.test(state)
          ? "has no machine in service"
          : undefined;
    return {
      ...{ name, partition: partition.replace(/\*$/, ""), outage },
      ...{ cpus: Number(cpus), memoryMiB: Number(memory), gpus: gpusIn(gres) },
    };
  });
}
