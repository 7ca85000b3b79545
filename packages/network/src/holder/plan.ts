import { NAMESPACE, optional, type Step } from "@podferry/launcher";
import { GATEWAY_ADDRESS } from "../addresses.ts";
import type { HostPort } from "./host-ports.ts";
import { addAddress, addDefaultRoute, addVeth, LOOPBACK, makeAllLocal, setUp } from "./netlink.ts";

/** In the holder's directory. */
export const HOLDER_SOCKET = "network.sock";

/** As in the launcher's network.h, which tells how the two namespaces work. */
const [POD_FD, OUTSIDE_FD] = [20, 21];
const ETH0 = { index: 100, name: "eth0" };
const TO_POD = { index: 101, name: "pod" };
/** The largest, since no packet of the pod's ever meets a wire. */
const MTU = 65_535;
const SOCKET_TYPES: Readonly<Record<string, number>> = { TCP: 1, UDP: 2 };

const sysctl = (name: string, value: number): Step => ["write", `/proc/sys/net/ipv4/${name}`, value];

/** Makes both namespaces, and ends in the pod's. With `existing`, that is the one at this path. */
export function namespaceSteps(ip: string, existing?: string): Step[] {
  const own = "/proc/self/ns/net";
  return [
    ...(existing ? [] : [["unshare", NAMESPACE.net] as const]),
    ["keep-open", existing ?? own, POD_FD],
    ["unshare", NAMESPACE.net],
    ["keep-open", own, OUTSIDE_FD],
    // The pod's address is local here, like every other.
    sysctl("conf/all/accept_local", 1),
    sysctl("conf/all/rp_filter", 0),
    sysctl("conf/default/rp_filter", 0),
    addVeth(TO_POD, ETH0, POD_FD, MTU),
    setUp(LOOPBACK),
    setUp(TO_POD.index),
    makeAllLocal(),
    ["join", `/proc/self/fd/${POD_FD}`, own],
    setUp(LOOPBACK),
    setUp(ETH0.index),
    addAddress(ETH0.index, ip),
    addDefaultRoute(ETH0.index, GATEWAY_ADDRESS, ip),
    // Containers have no capability over this namespace, and could not bind port 80 otherwise.
    ...(existing ? [] : [optional(sysctl("ip_unprivileged_port_start", 0))]),
  ];
}

interface HolderPlan {
  /** Holds the routes file. */
  readonly dir: string;
  readonly ip: string;
  readonly hostPorts: readonly HostPort[];
  readonly existing?: string;
  readonly endsWithInput?: boolean;
}

/** The launcher must have every capability in its user namespace. It then stays, in the pod's network. */
export function holderSteps({ dir, ip, hostPorts, existing, endsWithInput = false }: HolderPlan): Step[] {
  return [
    ["chdir", dir],
    ...hostPorts.map((it): Step => ["host-port", it.port, SOCKET_TYPES[it.protocol] ?? 0, it.address, it.podPort]),
    ["keep-host-network"],
    ...namespaceSteps(ip, existing),
    ["hold-network", HOLDER_SOCKET, ip, GATEWAY_ADDRESS, Number(endsWithInput)],
  ];
}
