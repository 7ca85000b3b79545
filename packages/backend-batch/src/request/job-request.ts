import type { Admission } from "@podferry/core";

/** What is left out is the scheduler's default. */
export interface JobRequest {
  readonly cpus: number;
  readonly memoryMiB?: number;
  readonly diskMiB?: number;
  readonly gpus: number;
  readonly gpuKind?: string;
  /** For a gang: how many, each of the size above. */
  readonly tasks?: number;
  readonly timeLimitSeconds?: number;
  readonly partition?: string;
  readonly account?: string;
  /** Checked: words for sbatch, or lines for a submit file. Later ones win. */
  readonly directives: readonly string[];
}

/** All that the config and a pod's annotations say about its job. Only valid without refusals. */
export interface JobPlan extends Admission {
  readonly request: JobRequest;
  /** An annotation that changes the job, which the pod therefore cannot share. */
  readonly shapedBy?: string;
  /** Shell text for the job to run before the containers. Never for the submit host. */
  readonly preExec?: string;
  /** More words for `apptainer exec`, mounts included. */
  readonly apptainerOptions: readonly string[];
  /** By the name in the pod: the name to give the image store, with the image root applied and without `docker://`. */
  readonly images: Readonly<Record<string, string>>;
}
