/** For this repository's own drivers and tests. It is no part of the installed package. */

export type { Check } from "./contract/check.ts";
export { checkedConfig, Trial } from "./contract/trial.ts";
export { CHECKS, describeChecks } from "./describe-backend.ts";
export { imageAlias } from "./play/image-alias.ts";
export { freePort, inNamespace, type Manifest, manifestOf, type Stage } from "./play/manifest.ts";
export { isLook, play, type Sightings } from "./play/play.ts";
export type { SeenEvent, SessionResult, Subject } from "./play/subject.ts";
export { eventually } from "./play/waiting.ts";
export { digestOf, kubeletResult, RECORDINGS, type Recording } from "./recordings.ts";
export { SCENARIOS } from "./scenarios/index.ts";
export * from "./scenarios/phrases.ts";
export * from "./scenarios/scenario.ts";
