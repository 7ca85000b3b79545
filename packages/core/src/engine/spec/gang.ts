/** The ways in which a pod says that it must run together with others. */
import type { Pod } from "../../contracts/index.ts";

const OURS = "batch.podferry.io/";
export const COMPLETION_INDEX = "batch.kubernetes.io/job-completion-index";
const KUEUE = "kueue.x-k8s.io/";
const JOB_SET = "jobset.sigs.k8s.io/";
const POD_GROUP = "scheduling.x-k8s.io/pod-group";
const OLD_POD_GROUP = "pod-group.scheduling.sigs.k8s.io/";

export interface GangMark {
  /** Where the pod says so. */
  readonly field: string;
  readonly name: string;
  /** Tells apart gangs of one name, as those of two Jobs. */
  readonly scope?: string;
  /** As it is written. */
  readonly size?: string;
  /** Where there is no `size`: the object that knows it. */
  readonly owner?: { readonly kind: "Job" | "JobSet" | "PodGroup"; readonly name: string };
  /** The mark is podferry's own, so the pod must not run without its gang. */
  readonly isOurs?: true;
  /** More pods than `size` may come. */
  readonly isMinimum?: true;
}

/** Controllers write some marks as labels, some as annotations, and some as both. */
function readerOf({ metadata: { annotations, labels } }: Pod): (key: string) => string | undefined {
  return (key) => (annotations?.[key] ?? labels?.[key])?.trim() || undefined;
}

function othersMark(pod: Pod): GangMark | undefined {
  const read = readerOf(pod);
  const named = (key: string, more: Omit<GangMark, "field" | "name">): GangMark | undefined => {
    const name = read(key);
    return name === undefined ? undefined : { field: `metadata.labels[${JSON.stringify(key)}]`, name, ...more };
  };
  const owner = (kind: "JobSet" | "PodGroup", key: string): GangMark["owner"] => ({ kind, name: read(key) ?? "" });
  // With fast admission, as for a StatefulSet, each pod is created only when the one before it runs.
  const isTogether = read(`${KUEUE}pod-group-fast-admission`) !== "true";
  const attempt = [read(`${JOB_SET}jobset-uid`), read(`${JOB_SET}restart-attempt`)].join();
  return (
    (isTogether ? named(`${KUEUE}pod-group-name`, { size: read(`${KUEUE}pod-group-total-count`) }) : undefined) ??
    named(POD_GROUP, { owner: owner("PodGroup", POD_GROUP), isMinimum: true }) ??
    named(`${OLD_POD_GROUP}name`, { size: read(`${OLD_POD_GROUP}min-available`), isMinimum: true }) ??
    named(`${JOB_SET}jobset-name`, { owner: owner("JobSet", `${JOB_SET}jobset-name`), scope: attempt })
  );
}

export function gangMarkOf(pod: Pod): GangMark | undefined {
  const [name, size] = ["gang", "gang-size"].map((key) => pod.metadata.annotations?.[OURS + key]?.trim() || undefined);
  const others = othersMark(pod);
  if (name === undefined) return others && size ? { ...others, size } : others;
  const ours = { field: `metadata.annotations["${OURS}gang"]`, name, isOurs: true } as const;
  if (size !== undefined) return { ...ours, size };
  if (others) return { ...others, ...ours };
  const job = pod.metadata.ownerReferences?.find(({ kind }) => kind === "Job");
  return job ? { ...ours, scope: job.uid, owner: { kind: "Job", name: job.name } } : ours;
}

/** Orders a gang's pods by rank: as their controllers number them, and else by name. */
export function byRank(a: Pod, b: Pod): number {
  const keys = [`${KUEUE}pod-group-pod-index`, `${JOB_SET}job-global-index`, COMPLETION_INDEX];
  const differences = keys.map((key) => Number(readerOf(a)(key) ?? -1) - Number(readerOf(b)(key) ?? -1));
  return differences.find(Boolean) ?? a.metadata.name.localeCompare(b.metadata.name, "en", { numeric: true });
}
