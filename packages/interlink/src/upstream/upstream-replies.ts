import type { ContainerState, ContainerStatus, ResourceList } from "@podferry/core";
import { parseQuantity } from "@podferry/core/spec";
import { timestamp } from "@podferry/core/text";
import * as z from "zod";
import { goList, goObject } from "../protocol/go-json.ts";

/** A detail that does not parse costs only itself. */
function detail<Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> {
  return schema.optional().catch(undefined);
}

const text = detail(
  z
    .string()
    .min(1)
    .transform((value) => value.slice(0, 4096)),
);

/** The API server refuses a status with a time in any other form. Go writes year 1 for "not set". */
const time = detail(
  z
    .string()
    .transform((value) => Date.parse(/^[\d-]+T[\d:.]+$/.test(value) ? `${value}Z` : value))
    .pipe(z.number().min(1).max(Date.UTC(9999, 0)))
    .transform((ms) => timestamp(ms)),
);

const stateSchema = goObject({
  waiting: goObject({ reason: text, message: text }).optional(),
  running: goObject({ startedAt: time }).optional(),
  terminated: goObject({
    exitCode: z.int32(),
    reason: text,
    message: text,
    startedAt: time,
    finishedAt: time,
  }).optional(),
}).transform(({ waiting, running, terminated }): ContainerState | undefined => {
  if (terminated)
    return {
      terminated: { ...terminated, reason: terminated.reason ?? (terminated.exitCode === 0 ? "Completed" : "Error") },
    };
  return running ? { running } : waiting && { waiting };
});

const containerSchema = goObject({
  name: z.string(),
  state: detail(stateSchema),
  lastState: detail(stateSchema),
  restartCount: detail(z.int32().nonnegative()),
  containerID: text,
});

export type ReportedContainer = Pick<ContainerStatus, "name" | "state" | "lastState" | "containerID"> & {
  readonly restartCount?: number;
};

export interface ReportedPod {
  readonly jobId: string | undefined;
  /** Only those with a state: the Slurm plugin answers for a pod that it does not know, with empty ones. */
  readonly containers: readonly ReportedContainer[];
}

const containersSchema = goList(detail(containerSchema));
const entrySchema = goObject({
  UID: z.string(),
  JID: text,
  containers: containersSchema,
  initContainers: containersSchema,
});

/** By UID, since a plugin may answer in any order, and for other pods than were asked about. */
export const statusReplySchema = z
  .array(detail(entrySchema))
  .nullable()
  .transform((entries) => {
    const pods = new Map<string, ReportedPod>();
    for (const entry of entries ?? []) {
      if (entry === undefined) continue;
      const containers = [...entry.initContainers, ...entry.containers].flatMap((each) => (each?.state ? each : []));
      if (containers.length > 0) pods.set(entry.UID, { jobId: entry.JID, containers });
    }
    return pods;
  });

export const createdSchema = goObject({ PodUID: z.string().min(1), PodJID: text });

const pingSchema = goObject({
  resources: goObject({
    cpu: text,
    memory: text,
    pods: text,
    accelerators: goList(goObject({ resourceType: z.string(), available: text })),
  }),
});

/** Any body is a valid ping, so most tell nothing. */
export function capacityIn(ping: unknown): ResourceList {
  const { accelerators = [], ...basics } = pingSchema.safeParse(ping).data?.resources ?? {};
  const all = [
    ...Object.entries<string | undefined>(basics),
    ...accelerators.map((each) => [each.resourceType, each.available]),
  ];
  return Object.fromEntries(all.filter(([, amount]) => parseQuantity(amount ?? "") > 0));
}
