export { jobPod, type NamedJob } from "./job-pod.ts";
export {
  decideJob,
  type JobDecision,
  type JobPod,
  type JobState,
  type JobVerdict,
  mostFailuresOf,
  verdictByDeadline,
} from "./job-rules.ts";
