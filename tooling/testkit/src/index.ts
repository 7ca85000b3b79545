// These import no other workspace, so that any unit test can use them. The rest of the kit has a subpath a file.
export { eventually, waitUntil } from "./eventually.ts";
export { hook, podOf, probe, shell, sidecar } from "./pods.ts";
export { scratchDir } from "./scratch.ts";
