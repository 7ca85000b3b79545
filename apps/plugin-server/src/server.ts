import type { Server } from "node:http";
import type { Logger, Provider } from "@podferry/core";
import { authenticator } from "./auth/authenticate.ts";
import type { ServerConfig } from "./config.ts";
import { extensionRoutes } from "./extension/extension-routes.ts";
import { sessionUpgrader } from "./extension/sessions.ts";
import { dispatcher } from "./http/dispatch.ts";
import { createServer, listen, listenAddress, tlsFiles } from "./http/listener.ts";
import { OpenStreams } from "./http/open-streams.ts";
import { createMetrics } from "./metrics.ts";
import { withOperatorRoutes } from "./operator-routes.ts";
import { PodFeed } from "./pod-feed.ts";
import { UpstreamPods } from "./upstream/upstream-pods.ts";
import { upstreamRoutes } from "./upstream/upstream-routes.ts";

interface Options {
  readonly provider: Provider;
  readonly config: ServerConfig;
  /** The provider's, and so already locked. */
  readonly stateDir: string;
  readonly resolvePath: (path: string) => string;
  readonly log: Logger;
}

interface PluginServer {
  /** As an interLink client would give it: `http://HOST:PORT`, `https://HOST:PORT` or `unix:///PATH`. */
  readonly url: string;
  /** Finishes the requests in progress and cuts streams. Pods keep running, and the provider stays open. */
  close(): Promise<void>;
}

const DRAIN_TIMEOUT_MS = 10_000;

async function drain(server: Server): Promise<void> {
  // A kept-alive connection that was busy at first would otherwise stay until its own time-out.
  const closeIdle = setInterval(() => server.closeIdleConnections(), 20);
  const giveUp = setTimeout(() => server.closeAllConnections(), DRAIN_TIMEOUT_MS);
  await new Promise((resolve) => server.close(resolve));
  clearInterval(closeIdle);
  clearTimeout(giveUp);
}

export async function startPluginServer({
  provider,
  config,
  stateDir,
  resolvePath,
  log,
}: Options): Promise<PluginServer> {
  const address = listenAddress(config, resolvePath);
  const authenticate = await authenticator(config, address, resolvePath, log);

  const feed = new PodFeed();
  const upstreamPods = await UpstreamPods.open({ provider, feed, stateDir, retention: config.retention, log });
  const streams = new OpenStreams(config.limits.maxStreams);
  const metrics = createMetrics(provider, feed, streams);
  const podRoutes = [
    ...upstreamRoutes(provider, feed, upstreamPods, config.skipDownwardAPIResolution),
    ...extensionRoutes(provider, feed, upstreamPods),
  ];
  const routes = withOperatorRoutes(podRoutes, provider, metrics);
  const { maxBodyBytes } = config.limits;

  const server = await createServer(tlsFiles(config, resolvePath), log);
  server.on("request", dispatcher({ routes, authenticate, streams, maxBodyBytes, log, observe: metrics.observe }));
  server.on("upgrade", sessionUpgrader(provider, authenticate, streams));
  const bound = await listen(server, address);
  const stopWatching = provider.watch((change) => feed.take(change));
  const stopSweeping = upstreamPods.startSweeping();

  return {
    url: `${"path" in address ? "unix" : config.tls ? "https" : "http"}://${bound}`,
    async close() {
      streams.stop();
      await Promise.all([drain(server), stopSweeping()]);
      stopWatching();
    },
  };
}
