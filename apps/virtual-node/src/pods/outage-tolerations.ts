import { messageOf, type Pod } from "@podferry/core";
import { hasStatus } from "../api/api-error.ts";
import type { ApiClient } from "../api/client.ts";
import { slim } from "../api/list-watch.ts";
import { pathIn } from "../api/paths.ts";
import type { TrackedPod } from "./tracked-pod.ts";

type Tolerations = NonNullable<Pod["spec"]["tolerations"]>;

/** What Kubernetes puts on a Node whose daemon is away. */
const OUTAGE_TAINTS = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];
/** The API server gives each pod this limit. Nothing else tells its toleration from one that a user wrote. */
const DEFAULT_SECONDS = 300;
const RETRY_MS = 5000;
const REFUSED_RETRY_MS = 60_000;

/**
 * The tolerations with which no outage evicts the pod, unless it has a limit of its own. Nothing, if it has them.
 * Eviction goes by the first toleration that matches a taint, so to append one would change nothing.
 */
export function outlastingTolerations(given: Tolerations = []): Tolerations | undefined {
  let wanted = given;
  for (const key of OUTAGE_TAINTS) {
    const first = given.find(
      (it) => (it.key || key) === key && (it.effect || "NoExecute") === "NoExecute" && !it.value,
    );
    const unlimited = { key, operator: "Exists", effect: "NoExecute" };
    if (!first) wanted = [...wanted, unlimited];
    else if (first.key && first.operator === "Exists" && first.tolerationSeconds === DEFAULT_SECONDS)
      wanted = wanted.map((it) => (it === first ? unlimited : it));
  }
  return wanted === given ? undefined : wanted;
}

interface OutageTolerationsOptions {
  readonly api: Pick<ApiClient, "patch">;
  readonly onPatched: (tracked: TrackedPod, pod: Pod) => void;
  readonly onRefused: (tracked: TrackedPod, message: string) => void;
}

/** Gives pods those tolerations, with one write each. A pod that cannot get them still runs. */
export class OutageTolerations {
  /** By namespace, so that roles which lack the verb cost one request a minute, and not one for each pod. */
  private readonly forbiddenUntilMs = new Map<string, number>();

  constructor(private readonly options: OutageTolerationsOptions) {}

  /** Returns when to try again, if the pod still lacks them. */
  async grant(tracked: TrackedPod, pod: Pod): Promise<number | undefined> {
    const { api, onPatched, onRefused } = this.options;
    const { namespace, name, uid, deletionTimestamp } = pod.metadata;
    const wanted = outlastingTolerations(pod.spec.tolerations);
    if (!wanted || deletionTimestamp) return undefined;
    const dueMs = Math.max(this.forbiddenUntilMs.get(namespace) ?? 0, tracked.tolerateAtMs);
    if (Date.now() < dueMs) return dueMs;
    try {
      const patched = await api.patch<Pod>(pathIn(namespace, "pods", name), "json", [
        { op: "test", path: "/metadata/uid", value: uid },
        { op: "test", path: "/spec/tolerations", value: pod.spec.tolerations ?? null },
        { op: "add", path: "/spec/tolerations", value: wanted },
      ]);
      onPatched(tracked, slim(patched));
      return undefined;
    } catch (error) {
      const isRefused = hasStatus(error, 400, 403);
      tracked.tolerateAtMs = Date.now() + (isRefused ? REFUSED_RETRY_MS : RETRY_MS);
      if (isRefused && error.message.includes("cannot patch resource"))
        this.forbiddenUntilMs.set(namespace, tracked.tolerateAtMs);
      const problem = "cannot lift the pod's tolerationSeconds, so an outage of the node would evict it";
      if (isRefused) onRefused(tracked, `${problem}: ${messageOf(error)}`);
      return tracked.tolerateAtMs;
    }
  }
}
