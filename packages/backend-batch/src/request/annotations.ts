import type { Finding, Pod } from "@podferry/core";
import { ANNOTATION_GRANTS, type AnnotationGrant } from "../config.ts";

const OURS = "batch.podferry.io/";
const INTERLINK = "slurm-job.vk.io/";
/** These need no grant: a pool is the administrator's offer, and a gang asks for no more than its pods do. */
const UNGRANTED = ["pool", "gang", "gang-size"];
const MAX_LENGTH = 16 * 1024;

const INTERLINK_NAMES: ReadonlyMap<string, AnnotationGrant> = new Map([
  ["flags", "directives"],
  ["flavor", "preset"],
  ["pre-exec", "pre-exec"],
  ["image-root", "image-root"],
  ["singularity-options", "apptainer-options"],
  ["singularity-mounts", "apptainer-mounts"],
]);

interface JobAnnotation {
  readonly field: string;
  readonly value: string;
}

interface JobAnnotations {
  readonly granted: ReadonlyMap<AnnotationGrant, JobAnnotation>;
  readonly refusals: readonly Finding[];
}

/** Our annotations are named after their grants. interLink's need the grant of the same meaning. */
export function readAnnotations(pod: Pod, allowed: readonly AnnotationGrant[]): JobAnnotations {
  const granted = new Map<AnnotationGrant, JobAnnotation>();
  const refusals: Finding[] = [];
  for (const [key, value] of Object.entries(pod.metadata.annotations ?? {})) {
    const prefix = [OURS, INTERLINK].find((candidate) => key.startsWith(candidate));
    if (prefix === undefined || value.trim() === "" || UNGRANTED.some((name) => key === OURS + name)) continue;
    const field = `metadata.annotations[${JSON.stringify(key)}]`;
    const names =
      prefix === OURS
        ? new Map<string, AnnotationGrant>(ANNOTATION_GRANTS.map((name) => [name, name]))
        : INTERLINK_NAMES;
    const grant = names.get(key.slice(prefix.length));
    const refuse = (message: string): number => refusals.push({ field, message });
    const known = [...names.keys(), ...(prefix === OURS ? UNGRANTED : [])];
    if (grant === undefined) refuse(`is not supported; those under ${prefix} are ${known.join(", ")}`);
    else if (!allowed.includes(grant))
      refuse(`is not allowed here; remove it, or add ${grant} to backend.allowedAnnotations`);
    else if (granted.has(grant)) refuse(`means the same as ${granted.get(grant)?.field}; keep one of them`);
    else if (value.length > MAX_LENGTH) refuse(`is longer than ${MAX_LENGTH} characters; shorten it`);
    else if (value.includes("\0")) refuse("holds a NUL character; remove it");
    else granted.set(grant, { field, value });
  }
  return { granted, refusals };
}
