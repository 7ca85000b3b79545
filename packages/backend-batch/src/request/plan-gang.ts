import type { Admission, Finding, PodInput } from "@podferry/core";
import { type GangMark, gangMarkOf } from "@podferry/core/spec";
import type { JobPlan, JobRequest } from "./job-request.ts";

/** Each member's UID is a word of one command. */
export const MAX_GANG_SIZE = 1024;
const SIZE = "batch.podferry.io/gang-size";

export interface GangPlan extends Admission {
  readonly gang?: GangMark & { readonly members: number };
}

function problemOf(mark: GangMark, size: string | undefined, gap: string | undefined): string | undefined {
  if (gap) return `asks for a gang, which ${gap}`;
  if (size === undefined) {
    const owner = mark.owner ? `, since podferry cannot read the ${mark.owner.kind} ${mark.owner.name}` : "";
    return `names a gang whose size is not known${owner}; add the annotation ${SIZE}`;
  }
  if (/^[1-9]\d*$/.test(size) && Number(size) <= MAX_GANG_SIZE) return undefined;
  return `names a gang of ${JSON.stringify(size.slice(0, 20))} pods; its size must be a number from 1 to ${MAX_GANG_SIZE}`;
}

/** A pod that only another controller has marked still runs where its gang cannot, alone and with a warning. `gap` is the site's. */
export function planGang({ pod, gangSize, network }: PodInput, gap: string | undefined): GangPlan {
  const none = { refusals: [], warnings: [] };
  const mark = gangMarkOf(pod);
  if (!mark) {
    const message = "has no effect without the annotation batch.podferry.io/gang; add that, or remove this";
    const isStray = pod.metadata.annotations?.[SIZE]?.trim();
    return isStray ? { ...none, refusals: [{ field: `metadata.annotations["${SIZE}"]`, message }] } : none;
  }
  const { field } = mark;
  const size = mark.size ?? gangSize?.toString();
  const problem = problemOf(mark, size, gap);
  if (problem && mark.isOurs) return { ...none, refusals: [{ field, message: problem }] };
  if (problem) return { ...none, warnings: [{ field, message: `${problem}. The pod gets a job of its own` }] };
  const cutOff: Finding = {
    field,
    message:
      "the gang's other pods cannot reach this one, which is not on the cluster's network and has no hostNetwork",
  };
  if (size === "1" && !mark.isOurs) return none;
  const warnings = network?.cluster || pod.spec.hostNetwork || size === "1" ? [] : [cutOff];
  return { ...none, warnings, gang: { ...mark, members: Number(size) } };
}

/** A job's tasks are all of one size, so each gets the most that any member needs, where the largest would run. */
export function gangPlanOf(members: readonly JobPlan[]): JobPlan {
  const requests = members.map(({ request }) => request);
  const most = (key: "cpus" | "memoryMiB" | "gpus" | "timeLimitSeconds"): number =>
    Math.max(...requests.map((request) => request[key] ?? 0));
  const bySize = ({ request: a }: JobPlan, { request: b }: JobPlan): number =>
    b.gpus - a.gpus || b.cpus - a.cpus || (b.memoryMiB ?? 0) - (a.memoryMiB ?? 0);
  const largest = members.toSorted(bySize)[0] as JobPlan;
  const request: JobRequest = {
    ...largest.request,
    tasks: members.length,
    cpus: most("cpus"),
    gpus: most("gpus"),
    memoryMiB: most("memoryMiB") || undefined,
    timeLimitSeconds: requests.every(({ timeLimitSeconds }) => timeLimitSeconds) ? most("timeLimitSeconds") : undefined,
  };
  return { ...largest, request };
}
