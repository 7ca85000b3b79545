import type { Pod, PodInput } from "@podferry/core";
import { stringMap, uidSchema } from "@podferry/interlink/protocol";
import { type Checked, checkConfigMap, checkPod, checkSecret } from "@podferry/manifest";
import { HttpError } from "@podferry/provider-kit/http-error";
import * as z from "zod";

/** The caller's cluster may be newer than we are. */
const OPTIONS = { tolerateUnknownFields: true };

/** Far above what etcd would store. Each part gets defaults, so a list of `{}` would grow some hundredfold. */
const MAX_PARTS = 100_000;

function countParts(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  return (Array.isArray(value) ? value : Object.values(value)).reduce((sum: number, part) => sum + countParts(part), 1);
}

/** Holds a caller's object to the API server's rules, which is what makes its names and keys safe as paths. */
function checked<Value>(
  shape: z.ZodRawShape,
  check: (given: unknown, options: typeof OPTIONS) => Checked<Value>,
): z.ZodType<Value> {
  return z.looseObject(shape).transform((given, context) => {
    if (countParts(given) > MAX_PARTS) {
      context.addIssue(`holds more than ${MAX_PARTS} objects and lists`);
      return z.NEVER;
    }
    const result = check(given, OPTIONS);
    if (result.outcome === "valid") return result.value;
    for (const { path, message } of result.faults) context.addIssue({ code: "custom", path: [...path], message });
    return z.NEVER;
  });
}

export const podSchema = checked({ metadata: z.looseObject({ uid: uidSchema }) }, checkPod).describe(
  "A Kubernetes Pod",
);
export const configMapSchema = checked({}, checkConfigMap).describe("A Kubernetes ConfigMap");
export const secretSchema = checked({}, checkSecret).describe("A Kubernetes Secret");

export const podInputSchema: z.ZodType<PodInput> = z.object({
  pod: podSchema,
  configMaps: z.array(configMapSchema).optional(),
  secrets: z.array(secretSchema).optional(),
  tokens: z.array(z.object({ volume: z.string(), path: z.string(), token: z.string() })).optional(),
  serviceEnv: stringMap(z.string().regex(/^[A-Za-z0-9_]+$/)).optional(),
  node: z.object({ ip: z.union([z.ipv4(), z.ipv6()]).optional(), allocatable: stringMap().optional() }).optional(),
  gangSize: z.int().positive().optional(),
});

export function checkedPod(pod: Pod): Pod {
  const result = checkPod(pod, OPTIONS);
  if (result.outcome === "valid") return result.value;
  throw new HttpError(400, `pod.${result.faults[0]?.field}: ${result.faults[0]?.message}`);
}
