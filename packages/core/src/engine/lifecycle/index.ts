export { type Announcement, fieldPathOf, unsupportedField } from "./announcements.ts";
export type { JournalEntry, Snapshot } from "./events.ts";
export { backoffOf, planOf, revisionOf } from "./plan.ts";
export { initialState, replay } from "./reduce.ts";
export { runningInstance, slotsOf } from "./state.ts";
