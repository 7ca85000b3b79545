import type { Container, PodInput, PodReport, PodStatus } from "@podferry/core";

export type Failure = Pick<PodStatus, "reason" | "message">;

/** What the journal holds. Each entry is the fields that changed. */
export interface Progress {
  /** `held`: the site has certainly not got the pod. `sent`: it may have. `accepted`: it has said so. */
  readonly stage: "held" | "sent" | "accepted";
  readonly sentAtMs?: number;
  readonly jobId?: string;
  readonly status?: PodStatus;
  /** For an upstream site, which is told in the background. */
  readonly deletion?: {
    readonly gracePeriodSeconds?: number;
    readonly delivered?: true;
    /** Set where the pod fails however its containers exit. */
    readonly failure?: Failure;
  };
}

export interface PodRecord extends Progress {
  readonly uid: string;
  /** Whole only while a create may still have to be sent. */
  readonly input: PodInput;
}

/** What is needed to ask about a pod and to describe it. `env` can hold secret values. */
export function withoutSecrets({ pod }: PodInput): PodInput {
  const bare = ({ env: _, ...container }: Container): Container => container;
  const { managedFields: _, ...metadata } = pod.metadata;
  const { containers, initContainers } = pod.spec;
  const spec = { ...pod.spec, containers: containers.map(bare), initContainers: initContainers?.map(bare) };
  return { pod: { ...pod, metadata, spec } };
}

export function reportOf({ uid, input, status = {}, jobId }: PodRecord): PodReport {
  const { namespace, name } = input.pod.metadata;
  return { uid, namespace, name, status, ...(jobId && { jobId }) };
}
