import { messageOf, SetupError } from "@podferry/core";
import { gangMarkOf } from "@podferry/core/spec";
import type { StandaloneNetwork } from "@podferry/network/standalone";
import { reportsIn } from "@podferry/provider-kit";
import type { RunContext } from "./context.ts";

/** Nothing where the files have no Service or gang, by which alone a pod could learn another's address. */
export async function openNetwork(
  { provider, state, log, created }: RunContext,
  key: string,
): Promise<StandaloneNetwork | undefined> {
  const { workloads, services } = state.definition;
  if (services.length === 0 && !workloads.some(({ pod }) => gangMarkOf(pod))) return undefined;
  if (!provider.connectNetwork || provider.capabilities.podIp === "host") {
    if (services.length === 0) return undefined;
    if (workloads.length > 1 && state.pods.size === 0)
      throw new SetupError(
        "pods cannot reach each other through Services on this backend",
        "podferry doctor says what their networks lack",
      );
    log.warn({}, "ignoring the Services, which need a pod network that this backend lacks");
    return undefined;
  }
  const { StandaloneNetwork } = await import("@podferry/network/standalone");
  const network = new StandaloneNetwork(provider.connectNetwork.bind(provider), services, key, (pod, error) =>
    log.warn({}, `cannot reach the network of ${pod.metadata.name} yet: ${messageOf(error)}`),
  );
  for (const pod of state.pods.values()) if (created.has(pod.uid)) network.add(state.objectOf(pod), pod.number);
  provider.watch((change) => {
    for (const report of reportsIn(change)) network.onReport(report);
  });
  return network;
}
