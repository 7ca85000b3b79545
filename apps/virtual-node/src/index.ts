export { checkNode } from "./doctor/check-node.ts";
export { inheritOwnerId, runNode } from "./run-node.ts";
