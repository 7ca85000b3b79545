import { messageOf, type Pod, type Provider, type Service, SetupError } from "@podferry/core";
import { gangMarkOf } from "@podferry/core/spec";
import type { StandaloneNetwork } from "@podferry/network/standalone";
import { reportsIn } from "@podferry/provider-kit";
import { note } from "./note.ts";

/** Nothing where the files have no Service or gang, by which alone a pod could learn another's address. */
export async function openNetwork(
  provider: Provider,
  pods: readonly Pod[],
  services: readonly Service[],
): Promise<StandaloneNetwork | undefined> {
  if (services.length === 0 && !pods.some(gangMarkOf)) return undefined;
  if (!provider.connectNetwork || provider.capabilities.podIp === "host") {
    if (services.length === 0) return undefined;
    if (pods.length > 1)
      throw new SetupError(
        "pods cannot reach each other through Services on this backend",
        "podferry doctor says what their networks lack",
      );
    note("ignoring the Services, which need a pod network that this backend lacks");
    return undefined;
  }
  const { StandaloneNetwork } = await import("@podferry/network/standalone");
  const network = new StandaloneNetwork(provider.connectNetwork.bind(provider), services, (pod, error) =>
    note(`cannot reach the network of ${pod.metadata.name} yet: ${messageOf(error)}`),
  );
  provider.watch((change) => {
    for (const report of reportsIn(change)) network.onReport(report);
  });
  return network;
}
