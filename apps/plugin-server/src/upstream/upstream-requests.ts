import type { LogRequest } from "@podferry/core";
import { containerNameSchema, goList, goObject, stringMap, UNSET_TIME, uidSchema } from "@podferry/interlink/protocol";
import * as z from "zod";
import { configMapSchema, podSchema, secretSchema } from "../untrusted-pod.ts";

const projectedMaps = goList(goObject({ metadata: goObject({ name: z.string() }), data: stringMap().default({}) }));

const noJobScript = z.literal("", "podferry writes its own job script: remove this from interLink's config").optional();

/** Both hops in one: the flat lists are a virtual kubelet's, and `container` is an API server's. */
const createBody = goObject({
  pod: podSchema,
  configmaps: goList(configMapSchema),
  secrets: goList(secretSchema),
  projectedvolumesmaps: projectedMaps,
  container: goList(
    goObject({
      configMaps: goList(configMapSchema),
      secrets: goList(secretSchema),
      projectedvolumemaps: projectedMaps,
    }),
  ),
  jobscriptURL: noJobScript,
  jobScript: noJobScript,
});
export type CreateBody = z.infer<typeof createBody>;

/** API servers up to 0.4.1 wrap it in an array. */
export const createSchema = z.preprocess(
  (body) => (Array.isArray(body) && body.length === 1 ? body[0] : body),
  createBody,
);

export const deleteSchema = goObject({
  metadata: goObject({ uid: uidSchema, deletionGracePeriodSeconds: z.int().nonnegative().optional() }),
});

const askedContainers = goList(goObject({ name: z.string(), restartPolicy: z.string().optional() }));

/** Only what `upstreamReport` reads, so that asking about many pods stays cheap. */
export const statusSchema = goList(
  goObject({
    metadata: goObject({ uid: z.string(), name: z.string().optional(), namespace: z.string().optional() }),
    spec: goObject({
      restartPolicy: z.string().optional(),
      initContainers: askedContainers,
      containers: askedContainers,
    }).optional(),
    status: goObject({
      phase: z.string().optional(),
      initContainerStatuses: goList(goObject({ name: z.string() })),
    }).optional(),
  }),
);

const unsetAsZero = z.int().nonnegative().optional();

export const logsSchema = goObject({
  PodUID: uidSchema,
  ContainerName: containerNameSchema,
  Opts: goObject({
    Tail: unsetAsZero,
    Bytes: unsetAsZero,
    /** The Python SDK's spelling of `Bytes`. */
    LimitBytes: unsetAsZero,
    Timestamps: z.boolean().optional(),
    Follow: z.boolean().optional(),
    Previous: z.boolean().optional(),
    SinceSeconds: unsetAsZero,
    SinceTime: z.iso.datetime({ offset: true }).optional(),
  })
    .refine(({ SinceSeconds, SinceTime = UNSET_TIME }) => !SinceSeconds || SinceTime === UNSET_TIME, {
      path: ["SinceTime"],
      error: "cannot be used together with SinceSeconds",
    })
    .optional(),
});

export function logRequestOf(
  { PodUID, ContainerName, Opts = {} }: z.infer<typeof logsSchema>,
  nowMs: number,
): LogRequest {
  const { SinceSeconds, SinceTime = UNSET_TIME } = Opts;
  const sinceTimeMs = SinceTime === UNSET_TIME ? undefined : Date.parse(SinceTime);
  return {
    uid: PodUID,
    container: ContainerName,
    follow: Opts.Follow,
    previous: Opts.Previous,
    timestamps: Opts.Timestamps,
    tailLines: Opts.Tail || undefined,
    limitBytes: Opts.Bytes || Opts.LimitBytes || undefined,
    sinceMs: SinceSeconds ? nowMs - SinceSeconds * 1000 : sinceTimeMs,
  };
}
