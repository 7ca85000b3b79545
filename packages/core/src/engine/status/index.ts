export { statusFromContainers } from "./foreign-status.ts";
export { chooseLogAttempt } from "./log-attempt.ts";
export {
  allContainerStatuses,
  endedStatus,
  hasStartedAny,
  rejectedStatus,
  waitingStatus,
  withDisruption,
} from "./outside-status.ts";
export { DEADLINE_EXCEEDED, isTerminal } from "./phase.ts";
