import type { Capabilities, PodEvent, PodReport, PodStatus, PodUsage, WatchEvent } from "@podferry/core";
import * as z from "zod";

/** A GET here describes the site. Upstream servers answer 404, which is how a client tells them apart. */
export const EXTENSION_ROOT = "/podferry/v1";

/** A quiet watch or session shows a sign of life this often, and is taken for cut after three are missed. */
export const HEARTBEAT_MS = 10_000;

/** UIDs become file names. */
export const uidSchema = z
  .string()
  .regex(/^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$/, "must be up to 128 letters, digits, dots, dashes and underscores");

export const containerNameSchema = z.string().regex(/^[a-z0-9][a-z0-9-]{0,62}$/, "must be a container's name");

const containerAddress = { uid: uidSchema, container: containerNameSchema };

export const deleteRequestSchema = z.object({ uid: uidSchema, gracePeriodSeconds: z.number().min(0).optional() });

export const forgetRequestSchema = z.object({ uid: uidSchema });

const flagText = z.stringbool().optional();
const countText = z
  .string()
  .regex(/^\d{1,16}$/, "must be a whole number, 0 or more")
  .transform(Number)
  .optional();

/** In the URL, because a Go proxy such as oauth2-proxy now and then cuts the streamed reply to a request with a body. */
export const logQuerySchema = z.object({
  ...containerAddress,
  follow: flagText,
  previous: flagText,
  attempt: countText,
  timestamps: flagText,
  tailLines: countText,
  sinceMs: z
    .string()
    .regex(/^-?\d{1,16}(\.\d+)?$/, "must be milliseconds since 1970")
    .transform(Number)
    .optional(),
  limitBytes: countText,
});

const sessionOptions = { ...containerAddress, stdin: z.boolean(), tty: z.boolean() };

/** The first message of a session. It is kept out of the URL, which proxies log. */
const sessionRequestSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("exec"), ...sessionOptions, command: z.array(z.string()).min(1) }),
  z.object({ type: z.literal("attach"), ...sessionOptions }),
  z.object({ type: z.literal("connect"), uid: uidSchema, port: z.int().min(1).max(65535) }),
]);
export type SessionRequest = z.infer<typeof sessionRequestSchema>;

export const failureSchema = z.object({
  kind: z.enum(["not-found", "bad-request", "unsupported", "unavailable"]),
  message: z.string(),
  /** Such as `ECONNREFUSED`. */
  code: z.string().optional(),
});

const cells = z.int().min(0).max(65535);

export const sessionControlSchema = z.discriminatedUnion("type", [
  ...sessionRequestSchema.options,
  z.object({ type: z.literal("opened") }),
  failureSchema.extend({ type: z.literal("failed") }),
  z.object({ type: z.literal("resize"), columns: cells, rows: cells }),
  z.object({ type: z.literal("exited"), exitCode: z.int() }),
]);
export type SessionControl = z.infer<typeof sessionControlSchema>;

/** Checks the fields that the reader acts on and passes the rest through, since a newer site may send more. */
function shaped<Value>(shape: z.ZodRawShape): z.ZodType<Value> {
  const schema = z.looseObject(shape);
  return z.custom<Value>((value) => schema.safeParse(value).success);
}

const capabilitiesSchema = shaped<Capabilities>({
  supports: z.array(z.string()),
  podIp: z.enum(["own", "host", "none"]),
});

export const descriptionSchema = z.object({ version: z.literal(1), capabilities: capabilitiesSchema });

export const createResultSchema = z.discriminatedUnion("outcome", [
  z.object({ outcome: z.literal("accepted") }),
  z.object({ outcome: z.literal("refused"), refusals: z.array(z.object({ field: z.string(), message: z.string() })) }),
  z.object({ outcome: z.literal("deleted") }),
]);

export const healthSchema = z.union([
  z.object({ reachable: z.literal(true) }),
  z.object({ reachable: z.literal(false), cause: z.string() }),
]);

export const capacitySchema = z.record(z.string(), z.string());

export const statsSchema = z.array(shaped<PodUsage>({ uid: z.string(), containers: z.array(z.object({})) }));

const reportSchema = shaped<PodReport>({
  uid: z.string(),
  namespace: z.string(),
  name: z.string(),
  status: shaped<PodStatus>({ phase: z.enum(["Pending", "Running", "Succeeded", "Failed"]) }),
});

const watchEventSchema: z.ZodType<WatchEvent> = z.discriminatedUnion("type", [
  z.object({ type: z.literal("snapshot"), pods: z.array(reportSchema) }),
  z.object({ type: z.literal("status"), pod: reportSchema }),
  z.object({ type: z.literal("event"), event: shaped<PodEvent>({ uid: z.string(), reason: z.string() }) }),
  z.object({ type: z.literal("forgotten"), uid: z.string() }),
]);

/** One line of the watch. Without `notice` it is a heartbeat. `?after=CURSOR` resumes after that line. */
export const watchLineSchema = z.object({ cursor: z.string().optional(), notice: watchEventSchema.optional() });
export type WatchLine = z.infer<typeof watchLineSchema>;
