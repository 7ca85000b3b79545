export { hook, podOf, probe, sidecar } from "./pods.ts";
export { scratchDir } from "./scratch.ts";
