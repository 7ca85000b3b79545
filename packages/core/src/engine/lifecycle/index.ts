export { type Announcement, fieldPathOf, unsupportedField } from "./announcements.ts";
export type { JournalEntry, Snapshot } from "./events.ts";
export { planOf, revisionOf } from "./plan.ts";
export { initialState, replay } from "./reduce.ts";
export { retryDelayMs } from "./restarts.ts";
export { runningInstance, slotsOf } from "./state.ts";
