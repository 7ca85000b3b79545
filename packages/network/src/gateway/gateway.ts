/** A pod on a real node that lends its address to one remote pod. The daemon decides what may pass. */
import type { Duplex } from "node:stream";
import type { HostPort } from "@podferry/system/host-port";
import { pause } from "@podferry/system/waiting";
import { serveConnection } from "@podferry/transport/connection";
import type { Link, Operations } from "@podferry/transport/link";
import { dialUdp } from "../link/datagrams.ts";
import type { Caller, ClusterApi, RouterApi } from "../link/protocol.ts";
import { connectLink, type SecureLink } from "../link/secure-link.ts";
import { dialTcp, greet, readGreeting, splice } from "../link/sockets.ts";
import { Listeners } from "./listeners.ts";
import { CONTROL_GREETING, type DaemonApi, type GatewayApi, gatewayKey } from "./protocol.ts";

const DIAL_MS = 5000;
const RETRY_MS = 1000;

export interface GatewayOptions {
  readonly daemon: HostPort;
  readonly name: string;
  readonly nodeKey: string;
  readonly onProblem: (message: string) => void;
}

type Daemon = Link<DaemonApi, GatewayApi>;

const denied = (): Error => Object.assign(new Error("the connection is not allowed"), { code: "ECONNREFUSED" });

function servedToPod(daemon: Daemon, listeners: Listeners): Operations<ClusterApi> {
  return {
    route: (destination) => daemon.call("route", destination),
    listen: (ports) => listeners.follow(ports),
    async dial({ destination, endpoint: { address, port } }, channel) {
      // The site is not trusted with the choice.
      const allowed = await daemon.call("route", destination);
      if (!allowed.some((it) => it.address === address && it.port === port)) throw denied();
      if (destination.protocol === "UDP") serveConnection(await dialUdp(address, port), channel);
      else splice(await dialTcp({ host: address, port }), channel);
    },
  };
}

async function linkPod(raw: Duplex, key: string, daemon: Daemon): Promise<SecureLink<RouterApi, ClusterApi>> {
  const listeners = new Listeners(async (caller: Caller) => {
    if (!(await daemon.call("admits", caller))) throw denied();
    return pod.link.stream("connect", caller);
  });
  const pod: SecureLink<RouterApi, ClusterApi> = await connectLink(raw, "gateway", key, servedToPod(daemon, listeners));
  void pod.closed.then(() => listeners.close());
  return pod;
}

async function serveDaemon({ daemon, name, nodeKey }: GatewayOptions, signal: AbortSignal): Promise<Error> {
  const dial = async (greeting: string): Promise<Duplex> => greet(await dialTcp(daemon, DIAL_MS), greeting);
  let pod: SecureLink<RouterApi, ClusterApi> | undefined;
  const control: SecureLink<DaemonApi, GatewayApi> = await connectLink<DaemonApi, GatewayApi>(
    await dial(CONTROL_GREETING),
    name,
    gatewayKey(nodeKey, name),
    {
      async link({ ticket, key }) {
        pod?.close();
        await pod?.closed;
        pod = await linkPod(await dial(ticket), key, control.link);
        return pod.link.call("peerAddress", null);
      },
      async fetch(address) {
        const socket = await dialTcp(address, DIAL_MS);
        return readGreeting(socket).finally(() => socket.destroy());
      },
    },
  );
  signal.addEventListener("abort", control.close);
  return control.closed.finally(() => {
    signal.removeEventListener("abort", control.close);
    pod?.close();
  });
}

export async function runGateway(options: GatewayOptions, signal: AbortSignal): Promise<void> {
  for (let last = ""; !signal.aborted; await pause(RETRY_MS, signal)) {
    const { message } = await serveDaemon(options, signal).catch((error: Error) => error);
    if (message !== last) options.onProblem(message);
    last = message;
  }
}
