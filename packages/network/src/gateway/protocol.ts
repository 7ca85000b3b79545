import type { HostPort } from "@podferry/system/host-port";
import { derivedKey } from "../link/keys.ts";
import type { Caller, Destination, Endpoint } from "../link/protocol.ts";

/** A gateway dials the daemon with this greeting for their own link, and with a ticket for each link to its pod. */
export const CONTROL_GREETING = "control";

export const gatewayKey = (nodeKey: string, name: string): string => derivedKey(nodeKey, `gateway ${name}`);

/** What a gateway asks of the daemon, about the pod that it serves. */
export interface DaemonApi {
  route(destination: Destination): readonly Endpoint[];
  admits(caller: Caller): boolean;
}

export interface GatewayApi {
  /** Dials the daemon with the ticket, and finds the pod's router there. Returns where its peers reach it. */
  link(request: { readonly ticket: string; readonly key: string }): HostPort | undefined;
  /** For `doctor`: the first words of what answers at this port of the gateway's own address. */
  fetch(request: HostPort): string;
}
