export { allows, egressOf, type NetworkPolicy, type Party } from "./network-policy.ts";
export type { Labels } from "./selectors.ts";
export { backendsOf, type EndpointSlice, stickyBackend } from "./services.ts";
