export type { Host } from "./host.ts";
export { ImagePuller } from "./image-puller.ts";
export { findOwnIp, hostIpOf } from "./machine.ts";
export { PodWorker } from "./pod-worker.ts";
