export { busyboxLayer } from "./images/busybox-layer.ts";
export { guardedRegistry } from "./images/guarded-registry.ts";
export * from "./images/layer.ts";
export { type Image, type ImageConfig, type PushedImage, pushImage } from "./images/push.ts";
export { type LabLogin, labLogin, publicBusybox } from "./login.ts";
export { canRun, type LabService, type LabTarget, labAvailable, runLab, startLab } from "./services.ts";
export { simulateSlurm } from "./simulated-slurm.ts";
