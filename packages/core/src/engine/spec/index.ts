export { allContainersOf, containersOf, imageUsersOf, isAutomaticTokenVolume } from "./containers.ts";
export { byRank, COMPLETION_INDEX, type GangMark, gangMarkOf } from "./gang.ts";
export { MODELS } from "./models.ts";
export { parseQuantity } from "./quantity.ts";
export { peakOf, podMemoryAllowance, podRequests } from "./resources.ts";
