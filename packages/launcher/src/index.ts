export { ARCHITECTURES, findLauncher, launcherName, NOT_BUILT_FIX, ownArchitecture } from "./binary.ts";
export { covers, type IdMap, identityRanges, newUserNamespace, subordinateRanges, withIds } from "./id-map.ts";
export {
  bind,
  encodePlan,
  joinNamespace,
  MOUNT,
  mountNew,
  NAMESPACE,
  NEW_MOUNT_NAMESPACE,
  NulError,
  optional,
  parseReport,
  type Report,
  type Step,
} from "./plan.ts";
export { holdPlan, outputOf, type RunOptions, runPlan, sendPlan, withPlanPipes } from "./run-plan.ts";
