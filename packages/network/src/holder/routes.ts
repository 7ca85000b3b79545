/** What the holder does with a connection or datagram of the pod's. The launcher's `find_route` reads the text. */
import { isIP, isIPv4 } from "node:net";
import type { EgressRule, PodNetwork } from "@podferry/core";
import {
  GATEWAY_ADDRESS,
  isWithin,
  PRIVATE_CIDR,
  type Range,
  rangesOf,
  toAddress,
  toNumber,
  without,
} from "../addresses.ts";

export const ROUTES_FILE = "routes";

/** The machine's own loopback under each of its names, and multicast. */
const NEVER = ["0.0.0.0/8", "127.0.0.0/8", "224.0.0.0/3"];
const ALIASES = "169.254.1.0/24";
const PROTOCOL_NUMBERS = { TCP: 6, UDP: 17 };
const NAMESERVER = /^([ \t]*nameserver[ \t]+)([^\s%]+)\S*/gm;
const [ANY_PORT, DNS_PORT] = ["0 0 65535", "0 53 53"];

/** A resolver takes its own machine if the file names none. */
export function nameserversIn(resolvConf: string): string[] {
  const named = [...resolvConf.matchAll(NAMESERVER)].map((match) => match[2] ?? "").filter((it) => isIP(it));
  return named.length > 0 ? named.slice(0, 3) : ["127.0.0.1"];
}

/** One on the machine's loopback, or on IPv6, gets an address that the pod can dial. */
function aliasOf(nameserver: string, index: number): string {
  const isReachable = isIPv4(nameserver) && !isWithin(NEVER, nameserver);
  return isReachable ? nameserver : toAddress(toNumber(GATEWAY_ADDRESS) + 1 + index);
}

/** The machine's resolver file, as it must read inside a pod's network. */
export function seenFromPod(resolvConf: string): string {
  const lines = nameserversIn(resolvConf).map((address, index) => `nameserver ${aliasOf(address, index)}\n`);
  return lines.join("") + resolvConf.replace(NAMESERVER, "");
}

function linesOf(ranges: readonly Range[], ports: string, action: string): string[] {
  return ranges.map(([first, last]) => `${first} ${last} ${ports} ${action}\n`);
}

function egressLines({ cidr, except = [], ports }: EgressRule): string[] {
  const ranges = without(rangesOf(cidr), rangesOf(...except));
  const allowed = ports?.map(({ protocol, first, last }) => `${PROTOCOL_NUMBERS[protocol]} ${first} ${last}`);
  return (allowed ?? [ANY_PORT]).flatMap((each) => linesOf(ranges, each, "direct"));
}

function allowsDns({ cidr, except = [], ports }: EgressRule, address: string): boolean {
  const isOpen = ports?.some(({ first, last }) => first <= 53 && last >= 53) ?? true;
  return isOpen && isWithin([cidr], address) && !isWithin(except, address);
}

export function routesOf(
  { cluster, refusedCidrs = [], egress = [{ cidr: "0.0.0.0/0" }] }: PodNetwork,
  nameservers: readonly string[],
): string {
  const inCluster = cluster ? rangesOf(...cluster.cidrs, cluster.nameserver, GATEWAY_ADDRESS) : [];
  const forwardDns = (alias: string, target: string): string[] =>
    egress.some((rule) => allowsDns(rule, alias)) ? linesOf(rangesOf(alias), DNS_PORT, target) : [];
  return [
    ...linesOf(rangesOf(...NEVER), ANY_PORT, "refuse"),
    ...nameservers.flatMap((address, index) => {
      const alias = aliasOf(address, index);
      return alias === address ? [] : forwardDns(alias, address);
    }),
    ...linesOf(inCluster, ANY_PORT, "router"),
    // While podferry is away, the site's names still resolve.
    ...(cluster && nameservers[0] ? forwardDns(cluster.nameserver, nameservers[0]) : []),
    ...linesOf([...inCluster, ...rangesOf(ALIASES, PRIVATE_CIDR, ...refusedCidrs)], ANY_PORT, "refuse"),
    ...egress.flatMap(egressLines),
  ].join("");
}
