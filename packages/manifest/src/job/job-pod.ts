import type { Container, Pod } from "@podferry/core";
import { COMPLETION_INDEX } from "@podferry/core/spec";
import { applyPodDefaults } from "../defaults.ts";
import type { Job } from "./check-job.ts";

const INDEX_VARIABLE = "JOB_COMPLETION_INDEX";
const FAILURES = "batch.kubernetes.io/job-index-failure-count";

export interface NamedJob {
  readonly name: string;
  readonly uid: string;
  readonly spec: Job;
}

/** A new pod of the Job, as its controller makes it. `failures` are the index's so far. */
export function jobPod(
  { name, uid, spec: job }: NamedJob,
  template: Pod,
  index: number | undefined,
  failures = 0,
): Pod {
  const { namespace, labels, annotations } = template.metadata;
  const indexed: Record<string, string> = index === undefined ? {} : { [COMPLETION_INDEX]: String(index) };
  const metadata = {
    namespace,
    generateName: index === undefined ? `${name}-` : `${name}-${index}-`,
    labels: { "job-name": name, "batch.kubernetes.io/job-name": name, ...labels, ...indexed },
    annotations: {
      ...annotations,
      ...indexed,
      ...(job.backoffLimitPerIndex !== undefined && { [FAILURES]: String(failures) }),
    },
    ownerReferences: [{ apiVersion: "batch/v1", kind: "Job", name, uid }],
  };
  // A batch job's time limit follows from the pod's deadline.
  const spec = {
    ...template.spec,
    activeDeadlineSeconds: template.spec.activeDeadlineSeconds ?? job.activeDeadlineSeconds,
  };
  if (index === undefined) return applyPodDefaults({ metadata, spec });
  const withIndex = ({ env = [], ...container }: Container): Container => ({
    ...container,
    env: env.some((each) => each.name === INDEX_VARIABLE)
      ? env
      : [...env, { name: INDEX_VARIABLE, value: String(index) }],
  });
  const containers = {
    initContainers: spec.initContainers?.map(withIndex),
    containers: spec.containers.map(withIndex),
  };
  return applyPodDefaults({ metadata, spec: { ...spec, ...containers, hostname: `${name}-${index}` } });
}
