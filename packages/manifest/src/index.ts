export { type Checked, checkConfigMap, checkPod, checkSecret } from "./check.ts";
export { applyPodDefaults, type PodDraft } from "./defaults.ts";
export { type FilePod, type PodFiles, readPodFiles } from "./pod-files.ts";
