import type { PodRegistry } from "@podferry/provider-kit";
import type { KeyedQueue } from "@podferry/system/keyed-queue";
import type { JournalEntry } from "../allocation/journal.ts";
import type { Arrays } from "../arrays/arrays.ts";
import type { Pools } from "../pools/pools.ts";
import type { DriverSite } from "./allocation-driver.ts";
import type { MachineList } from "./machine-list.ts";
import type { PodBinding } from "./pod-binding.ts";

export type Registry = PodRegistry<JournalEntry, PodBinding>;

/** A site as those see it who work across its allocations. */
export interface WholeSite extends DriverSite {
  readonly pools: Pools;
  readonly arrays: Arrays;
  readonly machines: MachineList;
  /** By namespace. Members that come at once must not each open a gang. */
  readonly gangTurns: KeyedQueue;
}
