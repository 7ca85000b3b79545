import type { Machine } from "./scheduler.ts";

/** Each slot that is not carved from another. A job runs in one, so each counts as a machine. */
export const CONDOR_STATUS = [
  ...["-constraint", "DynamicSlot =!= true", "-autoformat:t", "Name", "int(TotalSlotCpus)", "int(TotalSlotMemory)"],
  ...["TotalSlotGPUs ?: 0", 'Draining =?= true || State =?= "Drained" || Start =?= false', 'GPUs_DeviceName ?: ""'],
  "DedicatedScheduler =!= undefined",
];

/** As a label's name can hold it. */
function gpuKindIn(deviceName: string): string {
  return (
    deviceName
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-") ?? ""
  );
}

export function parseCondorStatus(text: string): Machine[] {
  return text.split("\n").flatMap((line) => {
    const [name = "", cpus = "", memory = "", gpus, isDraining, device = "", isDedicated] = line.split("\t");
    if (!/^\d+$/.test(cpus) || !/^\d+$/.test(memory)) return [];
    return {
      ...{ name, cpus: Number(cpus), memoryMiB: Number(memory) },
      gpus: Number(gpus) > 0 ? { [gpuKindIn(device)]: Number(gpus) } : {},
      refusesGangs: isDedicated !== "true",
      outage: isDraining === "true" ? "has no machine in service" : undefined,
    };
  });
}
