export { type Checked, checkConfigMap, checkPod, checkSecret } from "./check.ts";
export { isRecord } from "./decode.ts";
export { applyPodDefaults, type PodDraft } from "./defaults.ts";
export type { Fault, FieldPath } from "./field.ts";
export { describeProblem, InputError, type InputProblem } from "./input-error.ts";
export { nearest, unknownKeyFix } from "./nearest.ts";
export { type PodFiles, readPodFiles } from "./pod-files.ts";
export { parseDocuments, type SourceDocument } from "./yaml/documents.ts";
