export { admit } from "./admit.ts";
export { describeGap, FEATURES, GPU_RESOURCES, withEngineFeatures } from "./features.ts";
export { describeFindings } from "./findings.ts";
