export { containersOf, isAutomaticTokenVolume } from "./containers.ts";
export { parseQuantity } from "./quantity.ts";
export { peakOf, podMemoryAllowance, podRequests } from "./resources.ts";
