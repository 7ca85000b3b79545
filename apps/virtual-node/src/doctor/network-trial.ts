import { once, setMaxListeners } from "node:events";
import { createServer } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type Check, messageOf, type Pod, type Provider, SILENT_LOGGER } from "@podferry/core";
import { describeFindings } from "@podferry/core/admission";
import { reportsIn } from "@podferry/provider-kit";
import { runCheck } from "@podferry/provider-kit/checks";
import { splitHostPort } from "@podferry/system/host-port";
import type { ApiClient } from "../api/client.ts";
import type { NetworkConfig } from "../config.ts";
import { type NetworkSetup, NodeNetwork } from "../network/node-network.ts";
import { TrackedPod } from "../pods/tracked-pod.ts";
import { CONTAINER, endedOrStuck, RUN_WAIT_MS, removeTrial, trialPod, untested } from "./trial-pod.ts";

const GATEWAY_WAIT_MS = 60_000;
const PORT = 8080;
const NAMES = {
  gateway: "network gateway",
  link: "network link",
  dns: "cluster DNS",
  out: "out to the cluster",
  in: "in from the cluster",
};

const scriptFor = (
  domain: string,
  api: string,
): string => `while :; do echo hello | nc -l -p ${PORT} || sleep 1; done >/dev/null 2>&1 &
nslookup -type=a kubernetes.default.svc.${domain} >/dev/null 2>&1 && echo dns || echo no-dns
timeout 20 nc -w 15 ${api} </dev/null >/dev/null 2>&1 && echo out || echo no-out
wait`;

async function holdsWithin(ms: number, holds: () => unknown): Promise<boolean> {
  for (const endMs = Date.now() + ms; !(await holds()); await sleep(100)) if (Date.now() > endMs) return false;
  return true;
}

/** The configured port is the one to try, unless a daemon has it. */
async function besideDaemon({ listen }: NetworkConfig): Promise<Partial<NetworkConfig>> {
  const server = createServer().listen(splitHostPort(listen));
  const isFree = await once(server, "listening").then(
    () => once(server.close(), "close"),
    () => undefined,
  );
  return isFree ? {} : { listen: listen.replace(/\d+$/, "0"), address: undefined };
}

function verdict(name: string, passed: boolean, [ok, failed]: readonly [string, string], fix: string): Check {
  return passed ? { name, result: "ok", detail: ok } : { name, result: "failed", detail: failed, fix };
}

async function* tryDirections(
  network: NodeNetwork,
  provider: Provider,
  tracked: TrackedPod,
  warnings: readonly string[],
): AsyncIterable<Check> {
  const { uid } = tracked;
  const isOver = (): boolean => tracked.report !== undefined && endedOrStuck(tracked.report);
  await holdsWithin(
    RUN_WAIT_MS,
    () =>
      isOver() || (tracked.report?.status.phase === "Running" && (tracked.address?.wasLinked || warnings.length > 0)),
  );
  const { phase, message, containerStatuses } = tracked.report?.status ?? {};
  if (phase !== "Running")
    return yield untested(
      NAMES.link,
      containerStatuses?.[0]?.state?.waiting?.message ?? message ?? `the pod is ${phase}`,
    );
  const isLinked = tracked.address?.wasLinked === true;
  yield verdict(
    NAMES.link,
    isLinked,
    ["podferry reaches the pod's router", warnings.at(-1) ?? "the pod's router did not answer"],
    "ask the site to allow TCP forwarding to its compute nodes, or a remote exec into jobs",
  );
  if (!isLinked) return;
  let lines: string[] = [];
  await holdsWithin(GATEWAY_WAIT_MS, async () => {
    lines = (
      await provider.logs({ uid, container: CONTAINER }, AbortSignal.timeout(RUN_WAIT_MS)).then(text, () => "")
    ).split("\n");
    return lines.length > 2;
  });
  const fix =
    warnings.length > 0
      ? 'see "pod network" above'
      : "check node.network's nameserver and cidrs, and the NetworkPolicies of the gateways' namespace and of default";
  yield verdict(
    NAMES.dns,
    lines.includes("dns"),
    ["a pod resolves kubernetes.default", "a pod cannot resolve kubernetes.default"],
    fix,
  );
  yield verdict(
    NAMES.out,
    lines.includes("out"),
    ["a pod connects to the kubernetes Service", warnings.at(-1) ?? "a pod cannot connect to the kubernetes Service"],
    fix,
  );
  const { metadata, status } = network.pool.of(uid) as Pod;
  const fetch = async (): Promise<string> => {
    await network.server.fetch(metadata.name, { host: status?.podIP ?? "", port: PORT });
    return `a connection to ${status?.podIP} reaches the pod`;
  };
  yield runCheck(NAMES.in, fetch, "check the NetworkPolicies of the namespace default");
}

/** Runs a pod behind a gateway of its own, beside any daemon, and tries each direction. `api` is "HOST PORT". */
export async function* checkNetwork(
  client: ApiClient,
  provider: Provider,
  setup: NetworkSetup,
  api: string,
): AsyncIterable<Check> {
  const pod = trialPod(scriptFor(setup.dns.domain, api));
  const tracked = new TrackedPod(pod.metadata.uid);
  const warnings: string[] = [];
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const config = { ...setup.config, spares: 1, ...(await besideDaemon(setup.config)) };
  const network: NodeNetwork = new NodeNetwork(
    { ...setup, config, group: `doctor-${pod.metadata.uid}` },
    {
      ...{ api: client, log: SILENT_LOGGER, signal: stop.signal, mayAct: () => true, onChanged: () => {} },
      find: (uid) => (uid === tracked.uid ? tracked : undefined),
      onAllChanged: () => network.resume(),
      warn: (_tracked, _reason, message) => warnings.push(message),
    },
  );
  try {
    await network.start();
    tracked.pod = pod;
    network.sync(tracked);
    const hasAddress = async (): Promise<unknown> =>
      network.isLoaded && (await network.inputFor(tracked, pod))?.cluster?.ip;
    const isUp = await holdsWithin(GATEWAY_WAIT_MS, hasAddress);
    yield verdict(
      NAMES.gateway,
      isUp,
      ["a gateway pod runs, and reaches podferry", network.pool.trouble],
      `check node.network.image, and that pods can reach this machine at ${setup.host}`,
    );
    if (!isUp) return;
    provider.watch((change) => {
      if (change.type === "event" && change.event.reason === "NetworkNotReady") warnings.push(change.event.message);
      tracked.report = reportsIn(change).find(({ uid }) => uid === tracked.uid) ?? tracked.report;
      network.sync(tracked);
    });
    const result = await provider.create({ pod, network: await network.inputFor(tracked, pod) });
    if (result.outcome === "refused") return yield untested(NAMES.link, describeFindings(result.refusals));
    tracked.accepted = true;
    try {
      yield* tryDirections(network, provider, tracked, warnings);
    } finally {
      await removeTrial(provider, tracked.uid);
    }
  } catch (error) {
    yield {
      name: "pod network",
      result: "failed",
      detail: messageOf(error),
      fix: "put the other failures right first",
    };
  } finally {
    stop.abort();
    await network.pool?.removeAll();
  }
}
