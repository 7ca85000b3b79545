export { type Checked, checkConfigMap, checkPod, checkSecret } from "./check.ts";
export { applyPodDefaults, type PodDraft } from "./defaults.ts";
export { jobPod, type NamedJob } from "./job/job-pod.ts";
export { decideJob, type JobDecision, type JobPod, type JobVerdict } from "./job/job-rules.ts";
export { type FilePod, type PodFiles, readPodFiles } from "./pod-files.ts";
