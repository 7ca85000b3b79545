export type { Host } from "./host.ts";
export { ImagePuller } from "./image-puller.ts";
export { findOwnIp, hostIpOf } from "./machine.ts";
export { PodFiles } from "./pod-files.ts";
export { PodWorker } from "./pod-worker.ts";
