export { localClaimHost } from "./local-claim-host.ts";
export { type BackendOptions, openBackend, withBackendContext } from "./open-backend.ts";
export { type PodHandle, PodRegistry, type StoredPod } from "./pod-registry.ts";
export { LockedError } from "./state/lock.ts";
export type { PodStore } from "./state/pod-store.ts";
export type { StatusCache } from "./status-cache.ts";
export { reportsIn, reportWhen } from "./watching.ts";
export { WorkQueue } from "./work-queue.ts";
