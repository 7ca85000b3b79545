/** What a cluster's controllers and DNS would make of some pods and Services, as pure rules. */
import type { Pod, Service } from "@podferry/core";
import type { Answer, Question } from "dns-packet";
import { toAddress, toNumber } from "../addresses.ts";
import type { Destination, Endpoint } from "../link/protocol.ts";
import { namedPort } from "../policy/network-policy.ts";
import { selects } from "../policy/selectors.ts";

export const DOMAIN = "cluster.local";
export const NAMESERVER = "198.19.0.10";

export const podAddress = (index: number): string => toAddress(toNumber("198.18.0.2") + (index % 65_000));
const serviceAddress = (index: number): string => toAddress(toNumber("198.19.1.1") + index);

/** With its status. */
export interface Member {
  readonly pod: Pod;
  readonly ip: string;
}

const isHeadless = ({ spec }: Service): boolean => spec.clusterIP === "None";

function membersOf({ metadata, spec }: Service, members: readonly Member[]): Member[] {
  return members.filter(({ pod }) => {
    const isLive = pod.status?.podIP && pod.status.phase !== "Succeeded" && pod.status.phase !== "Failed";
    const isReady = pod.status?.conditions?.some(({ type, status }) => type === "Ready" && status === "True");
    const isSelected =
      spec.selector &&
      pod.metadata.namespace === metadata.namespace &&
      selects({ matchLabels: spec.selector }, pod.metadata.labels ?? {});
    return isSelected && isLive && (isReady || spec.publishNotReadyAddresses);
  });
}

export function endpointsAt(
  services: readonly Service[],
  members: readonly Member[],
  { address, port, protocol }: Destination,
): Endpoint[] {
  const service = services.find((it, index) => !isHeadless(it) && serviceAddress(index) === address);
  if (!service) return address === NAMESERVER || members.some(({ ip }) => ip === address) ? [{ address, port }] : [];
  const served = service.spec.ports?.find((it) => it.port === port && (it.protocol ?? "TCP") === protocol);
  if (!served) return [];
  const { targetPort = port } = served;
  return membersOf(service, members).flatMap(({ pod, ip }) => {
    const target = typeof targetPort === "string" ? namedPort(pod, targetPort, protocol) : targetPort;
    return target ? { address: ip, port: target } : [];
  });
}

/** Nothing if there is no such name. */
export function recordsFor(
  services: readonly Service[],
  members: readonly Member[],
  { name, type }: Question,
): Answer[] | undefined {
  const addresses = services.flatMap((service, index) => {
    const fqdn = `${service.metadata.name}.${service.metadata.namespace}.svc.${DOMAIN}`;
    const own = membersOf(service, members);
    if (name.toLowerCase() === fqdn) return isHeadless(service) ? own.map(({ ip }) => ip) : [serviceAddress(index)];
    const isNamed = ({ pod: { spec } }: Member): boolean =>
      spec.subdomain === service.metadata.name && name.toLowerCase() === `${spec.hostname}.${fqdn}`;
    return own.filter(isNamed).map(({ ip }) => ip);
  });
  if (addresses.length === 0) return undefined;
  return type === "A" ? addresses.map((data) => ({ type, name, ttl: 1, data })) : [];
}
