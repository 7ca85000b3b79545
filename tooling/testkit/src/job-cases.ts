/** Jobs whose pods fail by their index, and what Kubernetes 1.34's Job controller made of each. */
export interface JobCase {
  readonly name: string;
  readonly spec: object;
  /** By index, or for every pod under "any". The others exit 0, and one with "never" runs until it is deleted. */
  readonly exits: Readonly<Record<string, number | "never">>;
  readonly reason: string;
  /** How many pods were made. */
  readonly pods: number;
}

const indexed = (completions: number, more: object = {}): object => ({
  completionMode: "Indexed",
  completions,
  ...more,
});
const onCode = (action: string, operator: string, code: number): object => ({
  podFailurePolicy: { rules: [{ action, onExitCodes: { operator, values: [code] } }] },
});

export const JOB_CASES: readonly JobCase[] = [
  { name: "completions", spec: { completions: 3, parallelism: 2 }, exits: {}, reason: "CompletionsReached", pods: 3 },
  { name: "work-queue", spec: { parallelism: 2 }, exits: {}, reason: "CompletionsReached", pods: 2 },
  { name: "backoff-limit", spec: { backoffLimit: 1 }, exits: { any: 1 }, reason: "BackoffLimitExceeded", pods: 2 },
  {
    name: "stops-at-once",
    spec: indexed(3, { backoffLimit: 0 }),
    exits: { 1: 1 },
    reason: "BackoffLimitExceeded",
    pods: 2,
  },
  { name: "fail-job", spec: onCode("FailJob", "NotIn", 1), exits: { any: 2 }, reason: "PodFailurePolicy", pods: 1 },
  {
    name: "ignore",
    spec: { backoffLimit: 0, activeDeadlineSeconds: 25, ...onCode("Ignore", "In", 3) },
    exits: { any: 3 },
    reason: "DeadlineExceeded",
    pods: 2,
  },
  {
    name: "per-index",
    spec: indexed(3, { backoffLimitPerIndex: 1 }),
    exits: { 0: 1 },
    reason: "FailedIndexes",
    pods: 4,
  },
  {
    name: "fail-index",
    spec: indexed(4, { backoffLimitPerIndex: 5, maxFailedIndexes: 1, ...onCode("FailIndex", "In", 4) }),
    exits: { 0: 4, 2: 4 },
    reason: "MaxFailedIndexesExceeded",
    pods: 3,
  },
  {
    name: "leader",
    spec: indexed(3, { parallelism: 3, successPolicy: { rules: [{ succeededIndexes: "0" }] } }),
    exits: { 1: "never", 2: "never" },
    reason: "SuccessPolicy",
    pods: 3,
  },
  {
    name: "any-two",
    spec: indexed(5, { successPolicy: { rules: [{ succeededIndexes: "1-4", succeededCount: 2 }] } }),
    exits: {},
    reason: "SuccessPolicy",
    pods: 3,
  },
];
