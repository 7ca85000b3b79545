import { createHash } from "node:crypto";
import { messageOf, type Pod, type PodInput } from "@podferry/core";
import { referencedObjects } from "@podferry/core/resolve";
import { ApiError } from "../api/api-error.ts";
import type { ApiClient } from "../api/client.ts";
import { readGangSize } from "../inputs/gang-size.ts";
import type { CachedObject, ObjectCache, ObjectResource } from "../inputs/object-cache.ts";
import type { ServiceLinks } from "../inputs/service-links.ts";
import { issueTokens } from "../inputs/tokens.ts";
import type { NodeNetwork } from "../network/node-network.ts";
import { CLUSTER_NETWORK_ANNOTATION } from "../network/shown-address.ts";
import { JOB_ID_ANNOTATION } from "./status-patch.ts";
import type { TrackedPod } from "./tracked-pod.ts";

/** How long a pod keeps its old tokens before a renewal that failed is tried again. */
const RENEWAL_RETRY_MS = 10_000;

interface PodInputsOptions {
  readonly api: ApiClient;
  readonly objects: ObjectCache<TrackedPod>;
  readonly services: ServiceLinks;
  readonly network: NodeNetwork | undefined;
  readonly runsEphemeral: () => boolean;
  readonly node: () => PodInput["node"];
  readonly warn: (tracked: TrackedPod, reason: string, message: string) => void;
}

/** Changes whenever the provider should hear of it, and not for our own status writes. */
export function digestOf({ pod, configMaps = [], secrets = [], tokens, serviceEnv, network }: PodInput): string {
  const { [JOB_ID_ANNOTATION]: _, [CLUSTER_NETWORK_ANNOTATION]: __, ...annotations } = pod.metadata.annotations ?? {};
  const gates = pod.spec.readinessGates?.map(
    ({ conditionType }) => pod.status?.conditions?.find(({ type }) => type === conditionType)?.status,
  );
  const versions = [...configMaps, ...secrets].map(({ metadata }) => metadata?.resourceVersion);
  const relevant = [pod.metadata.labels, annotations, pod.spec, gates, versions, tokens, serviceEnv, network];
  return createHash("sha1").update(JSON.stringify(relevant)).digest("base64");
}

/** Gathers what a pod refers to. */
export class PodInputs {
  constructor(private readonly options: PodInputsOptions) {}

  /** Gives nothing while an object is still being read. The cache tells when it has been. `patching` may change the pod. */
  async gather(tracked: TrackedPod, pod: Pod, patching: Promise<unknown>): Promise<PodInput | undefined> {
    const { objects: cache, services, node, warn } = this.options;
    const { namespace } = pod.metadata;
    tracked.refusesEphemeral = !this.options.runsEphemeral();
    const given = (whole: Pod): Pod => (tracked.refusesEphemeral ? withoutEphemeralContainers(whole) : whole);
    // An ephemeral container may refer to further objects.
    if (tracked.objects === undefined || pod.spec.ephemeralContainers) {
      const { configMaps, secrets } = referencedObjects(given(pod));
      const hold = (resource: ObjectResource, name: string): CachedObject =>
        tracked.objects?.find((held) => held.resource === resource && held.name === name) ??
        cache.acquire(tracked, resource, namespace, name);
      tracked.objects = [
        ...configMaps.map((name) => hold("configmaps", name)),
        ...secrets.map((name) => hold("secrets", name)),
      ];
    }
    const { objects } = tracked;
    const [network, gangSize] = await Promise.all([
      this.options.network?.inputFor(tracked, pod),
      tracked.accepted ? undefined : readGangSize(this.options.api, pod),
      this.renewTokens(tracked, pod),
      patching,
    ]);
    for (const { resource, name, problem } of objects) {
      if (problem) warn(tracked, "FailedMount", `cannot read ${resource.slice(0, -1)} "${name}": ${problem}`);
    }
    if (!objects.every(({ loaded }) => loaded)) return undefined;
    const existing = (resource: ObjectResource): NonNullable<PodInput["secrets"]> =>
      objects.flatMap((entry) => (entry.resource === resource && entry.object ? [entry.object] : []));
    return {
      pod: given(tracked.pod ?? pod),
      configMaps: existing("configmaps"),
      secrets: existing("secrets"),
      tokens: tracked.issued?.tokens,
      serviceEnv: services.variablesFor(pod),
      node: node(),
      network,
      gangSize,
    };
  }

  release(tracked: TrackedPod): void {
    for (const object of tracked.objects ?? []) this.options.objects.release(tracked, object);
    tracked.objects = undefined;
    tracked.issued = undefined;
  }

  private async renewTokens(tracked: TrackedPod, pod: Pod): Promise<void> {
    if (tracked.issued && Date.now() < tracked.issued.renewAtMs) return;
    try {
      tracked.issued = await issueTokens(this.options.api, pod, referencedObjects(pod).tokens);
    } catch (error) {
      if (error instanceof ApiError && error.status < 429) {
        this.options.warn(tracked, "FailedMount", `failed to fetch token: ${messageOf(error)}`);
      }
      if (tracked.issued === undefined) throw error;
      tracked.issued = { ...tracked.issued, renewAtMs: Date.now() + RENEWAL_RETRY_MS };
    }
  }
}

/** The node refuses them one by one, and the rest of the pod runs on. */
function withoutEphemeralContainers(pod: Pod): Pod {
  const { ephemeralContainers, ...spec } = pod.spec;
  return ephemeralContainers ? { ...pod, spec } : pod;
}
