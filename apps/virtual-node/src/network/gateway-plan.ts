import type { Pod } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import { POD_UID_ANNOTATION } from "./gateway-pod.ts";

export interface GatewayDemand {
  /** Spares, and one for each pod that waits. */
  readonly unbound: number;
  readonly template: Pick<Pod, "spec">;
  /** Whether this remote pod still needs its address. */
  isWanted(uid: string): boolean;
}

export const boundUidOf = ({ metadata }: Pod): string | undefined => metadata.annotations?.[POD_UID_ANNOTATION];

export const isLive = ({ metadata, status }: Pod): boolean => !metadata.deletionTimestamp && !isTerminal(status);

const daemonAddressOf = ({ spec }: Pick<Pod, "spec">): string | undefined => spec.containers[0]?.args?.[1];
const imageOf = ({ spec }: Pick<Pod, "spec">): string | undefined => spec.containers[0]?.image;

/** A gateway is never used for a second pod, which could get what was meant for the first. */
export function planGateways(
  gateways: readonly Pod[],
  { unbound, template, isWanted }: GatewayDemand,
): { readonly create: number; readonly remove: readonly Pod[] } {
  const present = gateways.filter(({ metadata }) => !metadata.deletionTimestamp);
  const isUseful = (gateway: Pod): boolean => {
    const uid = boundUidOf(gateway);
    // One of an older release stays with its pod, whose address would otherwise change.
    const fits = uid === undefined ? imageOf(gateway) === imageOf(template) : isWanted(uid);
    return fits && isLive(gateway) && daemonAddressOf(gateway) === daemonAddressOf(template);
  };
  const spares = present
    .filter((gateway) => isUseful(gateway) && boundUidOf(gateway) === undefined)
    .toSorted((a, b) => Number(!a.status?.podIP) - Number(!b.status?.podIP));
  return {
    create: Math.max(unbound - spares.length, 0),
    remove: [...present.filter((it) => !isUseful(it)), ...spares.slice(unbound)],
  };
}

/** Why it has not come up. */
export function troubleOf({ metadata, status }: Pod): string {
  const waiting = status?.containerStatuses?.[0]?.state?.waiting;
  const unscheduled = status?.conditions?.find(
    ({ type, status: value }) => type === "PodScheduled" && value === "False",
  );
  const why =
    status?.phase === "Running"
      ? "runs, but has not reached podferry"
      : `is not running: ${unscheduled?.message ?? waiting?.message ?? waiting?.reason ?? status?.message ?? status?.phase}`;
  return `the gateway ${metadata.namespace}/${metadata.name} ${why}`;
}
