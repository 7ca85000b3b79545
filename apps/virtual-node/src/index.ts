export { checkNode } from "./doctor/check-node.ts";
export { runNode } from "./run-node.ts";
