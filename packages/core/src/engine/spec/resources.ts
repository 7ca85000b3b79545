import type { Container, Pod } from "../../contracts/index.ts";
import { containersOf } from "./containers.ts";
import { parseQuantity } from "./quantity.ts";

export type QosClass = "BestEffort" | "Burstable" | "Guaranteed";

type Requirements = Container["resources"];

function requestOf(resources: Requirements, name: string): number {
  return parseQuantity(resources?.requests?.[name] ?? resources?.limits?.[name] ?? 0);
}

/** The most that the containers which run at one time add up to. */
export function peakOf(pod: Pod, amountOf: (container: Container) => number): number {
  let lasting = 0;
  let initPeak = 0;
  for (const { container, role } of containersOf(pod)) {
    const amount = amountOf(container);
    if (role === "init") initPeak = Math.max(initPeak, lasting + amount);
    else lasting += amount;
  }
  return Math.max(initPeak, lasting);
}

function effectiveRequest(pod: Pod, name: string): number {
  const podLevel = pod.spec.resources?.requests?.[name];
  const request =
    podLevel === undefined ? peakOf(pod, ({ resources }) => requestOf(resources, name)) : parseQuantity(podLevel);
  // Quantities are whole thousandths. Without rounding, ten times 100m could come to just over one core.
  return Math.round((request + parseQuantity(pod.spec.overhead?.[name] ?? 0)) * 1000) / 1000;
}

/** What the pod needs at its peak, for each resource that it names. */
export function podRequests(pod: Pod): Record<string, number> {
  const lists = [
    ...containersOf(pod).flatMap(({ container }) => [container.resources?.requests, container.resources?.limits]),
    pod.spec.resources?.requests,
    pod.spec.overhead,
  ];
  const names = new Set(lists.flatMap((list) => Object.keys(list ?? {})));
  return Object.fromEntries([...names].map((name) => [name, effectiveRequest(pod, name)]));
}

/** The bytes that the pod may use at its peak: limits where it has them, and requests elsewhere. */
export function podMemoryAllowance(pod: Pod): number {
  const limitOf = (resources: Requirements): number => parseQuantity(resources?.limits?.memory ?? 0);
  const ofContainers = peakOf(pod, ({ resources }) => limitOf(resources) || requestOf(resources, "memory"));
  const allowed = limitOf(pod.spec.resources) || Math.max(ofContainers, requestOf(pod.spec.resources, "memory"));
  return allowed + parseQuantity(pod.spec.overhead?.memory ?? 0);
}

function amountsOf(resources: Requirements): { request: number; limit: number }[] {
  return ["cpu", "memory"].map((name) => ({
    request: requestOf(resources, name),
    limit: parseQuantity(resources?.limits?.[name] ?? 0),
  }));
}

export function qosClass(pod: Pod): QosClass {
  const declared = pod.status?.qosClass;
  if (declared === "BestEffort" || declared === "Burstable" || declared === "Guaranteed") return declared;
  const isSet = ({ request, limit }: { request: number; limit: number }): boolean => request > 0 || limit > 0;
  const podLevel = amountsOf(pod.spec.resources);
  const amounts = podLevel.some(isSet) ? podLevel : containersOf(pod).flatMap((c) => amountsOf(c.container.resources));
  if (!amounts.some(isSet)) return "BestEffort";
  return amounts.every(({ request, limit }) => limit > 0 && request === limit) ? "Guaranteed" : "Burstable";
}
