import type { Provider, ResourceList } from "@podferry/core";
import type { UpstreamPing } from "@podferry/interlink/protocol";
import { HttpError } from "@podferry/provider-kit/http-error";

/** One failed ping makes the Node NotReady, which starts the clock for evicting its pods. */
const TOLERATED_OUTAGE_MS = 120_000;

/** The reply is copied into a Node's annotation and condition. */
const MAX_CAUSE_LENGTH = 200;

function resourcesOf({ cpu, memory, pods, ...others }: ResourceList): UpstreamPing["resources"] {
  const accelerators = Object.entries(others)
    .filter(([name]) => name.includes("/"))
    .map(([resourceType, available]) => ({ resourceType, available }));
  return { cpu, memory, pods, accelerators: accelerators.length > 0 ? accelerators : undefined };
}

export function pinger(provider: Pick<Provider, "health" | "capacity">): () => Promise<UpstreamPing> {
  let downSinceMs: number | undefined;
  return async () => {
    const health = await provider.health();
    if (health.reachable) {
      downSinceMs = undefined;
      return { status: "ok", resources: await provider.capacity().then(resourcesOf, () => undefined) };
    }
    downSinceMs ??= Date.now();
    const status = `backend unreachable: ${health.cause.slice(0, MAX_CAUSE_LENGTH)}`;
    if (Date.now() - downSinceMs > TOLERATED_OUTAGE_MS) throw new HttpError(503, status);
    return { status };
  };
}
