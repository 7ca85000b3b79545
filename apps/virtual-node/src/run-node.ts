import { setMaxListeners } from "node:events";
import { isIP } from "node:net";
import { type BackendContext, messageOf, type Provider, SetupError } from "@podferry/core";
import { type HostPort, splitHostPort } from "@podferry/system/host-port";
import { repeat } from "@podferry/system/repeat";
import { hasStatus } from "./api/api-error.ts";
import { ApiClient } from "./api/client.ts";
import { openConnection } from "./api/connection.ts";
import type { NodeConfig } from "./config.ts";
import { NodeMetrics } from "./metrics.ts";
import type { NetworkSetup } from "./network/node-network.ts";
import { networkSetupOf } from "./network/setup.ts";
import { NodeLease } from "./node/lease.ts";
import { NodeController } from "./node/node-controller.ts";
import { directoryIdOf, succeed } from "./node/succession.ts";
import { PodController } from "./pods/pod-controller.ts";
import { KubeletApi } from "./server/kubelet-api.ts";
import { listen } from "./server/listener.ts";
import { WebhookAuth } from "./server/webhook-auth.ts";
import { ServingTls } from "./tls/serving-tls.ts";

interface StartOptions {
  readonly config: NodeConfig;
  readonly context: Pick<BackendContext, "stateDir" | "log" | "resolvePath">;
  /** Stops the node. Its pods keep running. */
  readonly signal: AbortSignal;
}

interface NodeOptions extends StartOptions {
  readonly provider: Provider;
  readonly backendName: string;
  readonly context: StartOptions["context"] & Pick<BackendContext, "ownerId">;
  /** Is given the backend's `awaitsPod`. */
  readonly onAwaiting: (awaitsPod: (uid: string) => boolean) => void;
}

/** At start-up an API server that is away is waited for, but one that refuses us will not change its mind. */
async function persist(what: string, step: () => Promise<void>, { context, signal }: StartOptions): Promise<void> {
  const onError = (error: unknown): void => {
    if (error instanceof SetupError) throw error;
    const problem = `cannot ${what}: ${messageOf(error)}`;
    if (hasStatus(error, 401, 403)) throw new SetupError(problem, "run podferry doctor to see what access is missing");
    if (hasStatus(error, 400, 422)) throw new SetupError(problem, "correct the config's node section");
    context.log.warn({ error: messageOf(error) }, `cannot ${what}; will try again`);
  };
  await repeat(() => step().then(() => undefined), onError, signal);
  signal.throwIfAborted();
}

function addressOf(config: NodeConfig, { host }: HostPort, api: ApiClient): string {
  const listensOnOne = isIP(host) !== 0 && host !== "0.0.0.0" && host !== "::";
  const address = config.address ?? (listensOnOne ? host : api.localAddress);
  if (address === undefined) throw new SetupError("cannot tell this node's address", "set node.address");
  return address;
}

async function serveAsNode(options: NodeOptions, api: ApiClient, metrics: NodeMetrics): Promise<void> {
  const { config, provider, backendName, context, signal } = options;
  const { log, ownerId, stateDir, resolvePath } = context;
  const nodeName = config.name;
  const shared = { api, provider, nodeName, log, signal };

  const lease = new NodeLease({ ...shared, directoryId: await directoryIdOf(stateDir, ownerId) });
  await persist("take the Node's Lease", () => lease.acquire(), options);
  const holdsLease = (): boolean => lease.held;

  const listenAt = splitHostPort(config.listen) as HostPort;
  const address = addressOf(config, listenAt, api);
  const nodeController = new NodeController({ ...shared, lease, identity: { config, backendName, address } });
  let network: NetworkSetup | undefined;
  const setUpNetwork = async (): Promise<void> => {
    network = await networkSetupOf(api, config, provider, address);
  };
  await persist("set up the pod network", setUpNetwork, options);
  if (config.network && !network)
    log.warn({ backend: backendName }, "this backend cannot put pods on the cluster's network");
  const pods = new PodController({
    ...shared,
    network,
    node: () => ({ ip: address, allocatable: nodeController.allocatable }),
    apiAddressForPods: splitHostPort(config.apiAddressForPods ?? ""),
    mayAct: holdsLease,
    onEventDropped: () => metrics.droppedEvents.inc(),
  });
  metrics.observe(pods, nodeController, lease);
  if (provider.allocationUse) metrics.observeAllocations(provider.allocationUse.bind(provider));
  options.onAwaiting((uid) => pods.awaits(uid));

  const start = async (): Promise<void> => {
    const [tls] = await Promise.all([
      ServingTls.open({ ...shared, tls: config.tls, subject: { nodeName, address }, stateDir, resolvePath }),
      nodeController.watchBackend(),
    ]);
    const kubeletApi = new KubeletApi({ ...shared, pods: pods.table, metrics: metrics.registry, holdsLease });
    const port = await listen({
      ...shared,
      address: listenAt,
      tls,
      auth: new WebhookAuth(api, nodeName),
      kubeletApi,
    });
    await persist("register the Node", () => nodeController.register(port), options);
    await pods.start();
    log.info({ node: nodeName, address, port, backend: backendName }, "the node is ready");
  };
  const onRenewed = (): void => {
    pods.resume();
    nodeController.resume();
  };
  await Promise.all([lease.keep(onRenewed), start()]);
}

/** For a new state directory: the owner id of the Node's last daemon, if it had one. Rejects if that one still runs. */
export async function inheritOwnerId(options: StartOptions): Promise<string | undefined> {
  const { config, context, signal } = options;
  const api = new ApiClient(await openConnection(config.kubeconfig && context.resolvePath(config.kubeconfig)));
  let ownerId: string | undefined;
  const step = async (): Promise<void> => {
    ownerId = await succeed(context.stateDir, { api, nodeName: config.name, log: context.log, signal });
  };
  await persist("take the Node's Lease", step, options).finally(() => api.close());
  return ownerId;
}

/** Makes the provider a Node of the cluster until aborted. Rejects if it cannot start, or another daemon takes over. */
export async function runNode(options: NodeOptions): Promise<void> {
  const { config, context } = options;
  const metrics = new NodeMetrics();
  const connection = await openConnection(config.kubeconfig && context.resolvePath(config.kubeconfig));
  const api = new ApiClient(connection, (method, status) => metrics.apiRequests.inc({ method, status }));
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  options.signal.addEventListener("abort", () => stop.abort());
  try {
    if (!options.signal.aborted) await serveAsNode({ ...options, signal: stop.signal }, api, metrics);
  } catch (error) {
    if (!options.signal.aborted) throw error;
  } finally {
    stop.abort();
    api.close();
  }
}
