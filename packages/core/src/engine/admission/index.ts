export { admit } from "./admit.ts";
export {
  describeGap,
  FEATURES,
  type Gaps,
  GPU_KIND_PREFIX,
  GPU_RESOURCES,
  gapsOf,
  withEngineFeatures,
} from "./features.ts";
export { describeFindings } from "./findings.ts";
