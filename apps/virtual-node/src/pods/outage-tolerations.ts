import { messageOf, type Pod } from "@podferry/core";
import { hasStatus, ignoring } from "../api/api-error.ts";
import type { ApiClient } from "../api/client.ts";
import { slim } from "../api/list-watch.ts";
import { pathIn } from "../api/paths.ts";
import type { TrackedPod } from "./tracked-pod.ts";

type Tolerations = NonNullable<Pod["spec"]["tolerations"]>;
type Toleration = Tolerations[number];
/** By taint, the `tolerationSeconds` that the API server gives to a pod which has no toleration of it. */
type DefaultSeconds = ReadonlyMap<string | undefined, number | undefined>;

/** What Kubernetes puts on a Node whose daemon is away. */
const OUTAGE_TAINTS = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];
const RETRY_MS = 5000;
const REFUSED_RETRY_MS = 60_000;

/** Eviction goes by the first toleration that matches a taint, so to append one would change nothing. */
function firstMatch(given: Tolerations, key: string): Toleration | undefined {
  return given.find((it) => (it.key || key) === key && (it.effect || "NoExecute") === "NoExecute" && !it.value);
}

/** The limits that count, and that have the form of the API server's. */
function limitsIn(given: Tolerations): Toleration[] {
  return OUTAGE_TAINTS.flatMap((key) => firstMatch(given, key) ?? []).filter(
    ({ key, operator, tolerationSeconds }) => key && operator === "Exists" && tolerationSeconds !== undefined,
  );
}

/** The tolerations with which no outage evicts the pod, unless it has a limit of its own. Nothing, if it has them. */
export function outlastingTolerations(given: Tolerations, defaults: DefaultSeconds): Tolerations | undefined {
  const lifted = limitsIn(given).filter(({ key, tolerationSeconds }) => tolerationSeconds === defaults.get(key));
  const missing = OUTAGE_TAINTS.filter((key) => !firstMatch(given, key));
  if (lifted.length + missing.length === 0) return undefined;
  return [
    ...given.map((it) => (lifted.includes(it) ? { ...it, tolerationSeconds: undefined } : it)),
    ...missing.map((key) => ({ key, operator: "Exists", effect: "NoExecute" })),
  ];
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
  private readonly defaults = new Map<string | undefined, number | undefined>();

  constructor(private readonly options: OutageTolerationsOptions) {}

  /** Returns when to try again, if the pod may still lack them. */
  async grant(tracked: TrackedPod, pod: Pod): Promise<number | undefined> {
    const { namespace, deletionTimestamp } = pod.metadata;
    if (tracked.tolerateAtMs === undefined || deletionTimestamp) return undefined;
    const dueMs = Math.max(this.forbiddenUntilMs.get(namespace) ?? 0, tracked.tolerateAtMs);
    if (Date.now() < dueMs) return dueMs;
    try {
      await this.patch(tracked, pod);
      tracked.tolerateAtMs = undefined;
    } catch (error) {
      const isRefused = hasStatus(error, 400, 403);
      tracked.tolerateAtMs = Date.now() + (isRefused ? REFUSED_RETRY_MS : RETRY_MS);
      if (isRefused && error.message.includes("cannot patch resource"))
        this.forbiddenUntilMs.set(namespace, tracked.tolerateAtMs);
      const problem = "cannot lift the pod's tolerationSeconds, so an outage of the node would evict it";
      if (isRefused) this.options.onRefused(tracked, `${problem}: ${messageOf(error)}`);
    }
    return tracked.tolerateAtMs;
  }

  private async patch(tracked: TrackedPod, { metadata, spec }: Pod): Promise<void> {
    const { api, onPatched } = this.options;
    const path = pathIn(metadata.namespace, "pods", metadata.name);
    await this.learnDefaults(path, spec.tolerations ?? []);
    const wanted = outlastingTolerations(spec.tolerations ?? [], this.defaults);
    if (!wanted) return;
    const patched = await api.patch<Pod>(path, "json", [
      { op: "test", path: "/metadata/uid", value: metadata.uid },
      { op: "test", path: "/spec/tolerations", value: spec.tolerations ?? null },
      { op: "add", path: "/spec/tolerations", value: wanted },
    ]);
    onPatched(tracked, slim(patched));
  }

  /**
   * Only its value tells the API server's limit from a user's, and each cluster may set another. Asked to drop such a
   * toleration, the server puts its own back. One that adds none refuses.
   */
  private async learnDefaults(path: string, given: Tolerations): Promise<void> {
    const unknown = limitsIn(given).filter(
      ({ key, tolerationSeconds }) => tolerationSeconds !== this.defaults.get(key),
    );
    if (unknown.length === 0) return;
    const spec = { tolerations: given.filter((it) => !unknown.includes(it)) };
    const answer = await this.options.api.patch<Pod>(`${path}?dryRun=All`, "merge", { spec }).catch(ignoring(422));
    for (const { key, tolerationSeconds } of answer?.spec.tolerations?.slice(spec.tolerations.length) ?? [])
      this.defaults.set(key, tolerationSeconds);
  }
}
