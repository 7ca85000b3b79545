import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Logger, Provider } from "@podferry/core";
import { HttpError } from "@podferry/provider-kit/http-error";
import type { Registry } from "prom-client";
import type { PodTable } from "../pods/pod-table.ts";
import { handleStreamUpgrade } from "../streaming/index.ts";
import { parseLogQuery } from "./log-query.ts";
import type { PodAddress, Route } from "./routes.ts";
import { type NodeSample, UsageMeter } from "./usage.ts";
import { resourceMetricsOf, summaryOf } from "./usage-formats.ts";

const PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

interface KubeletApiOptions {
  readonly provider: Provider;
  readonly pods: PodTable;
  readonly metrics: Registry;
  readonly nodeName: string;
  readonly holdsLease: () => boolean;
  readonly log: Logger;
}

function send(response: ServerResponse, contentType: string, body: string): void {
  response.writeHead(200, { "content-type": contentType }).end(body);
}

/** Answers the requests that have been let in. */
export class KubeletApi {
  private readonly meter = new UsageMeter();
  private readonly startedAtMs = Date.now();

  constructor(private readonly options: KubeletApiOptions) {}

  async respond(route: Route, query: URLSearchParams, response: ServerResponse): Promise<void> {
    const { pods, metrics, nodeName, holdsLease } = this.options;
    switch (route.kind) {
      case "healthz":
        if (!holdsLease()) throw new HttpError(500, "the Node's Lease is not held");
        return send(response, "text/plain", "ok");
      case "pods": {
        const items = pods.all().map(({ pod }) => pod);
        const list = { kind: "PodList", apiVersion: "v1", metadata: {}, items };
        return send(response, "application/json", JSON.stringify(list));
      }
      case "summary": {
        const summary = summaryOf(await this.sample(), nodeName, this.startedAtMs);
        return send(response, "application/json", JSON.stringify(summary));
      }
      case "resourceMetrics":
        return send(response, PROMETHEUS_TEXT, resourceMetricsOf(await this.sample()));
      case "ownMetrics":
        return send(response, PROMETHEUS_TEXT, await metrics.metrics());
      case "logs":
        return this.sendLogs(route.pod, route.container, query, response);
      case "exec":
      case "attach":
      case "portForward":
        throw new HttpError(400, "Upgrade request required");
    }
  }

  async upgrade(route: Route, request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    if (!("pod" in route) || route.kind === "logs") throw new HttpError(400, "this path takes no upgrade");
    const { provider, log } = this.options;
    const target =
      route.kind === "portForward"
        ? { kind: route.kind, uid: this.resolve(route.pod) }
        : { kind: route.kind, uid: this.resolve(route.pod, route.container), container: route.container };
    await handleStreamUpgrade({ request, socket, head, provider, log, route: target });
  }

  /** The UID of a pod that the provider has. */
  private resolve({ namespace, name, uid }: PodAddress, container?: string): string {
    const tracked = this.options.pods.find(namespace, name);
    if (tracked?.pod === undefined || (uid && uid !== tracked.uid)) {
      throw new HttpError(404, `pod "${name}" does not exist`);
    }
    const subject = container === undefined ? `pod "${name}"` : `container "${container}" in pod "${name}"`;
    if (tracked.accepted) return tracked.uid;
    const why = tracked.pod.status?.message;
    throw new HttpError(
      400,
      `${subject} ${why ? `is not available: ${why}` : "is waiting to start: ContainerCreating"}`,
    );
  }

  private async sendLogs(
    pod: PodAddress,
    container: string,
    query: URLSearchParams,
    to: ServerResponse,
  ): Promise<void> {
    const request = { uid: this.resolve(pod, container), container, ...parseLogQuery(query, Date.now()) };
    const hangUp = new AbortController();
    if (to.destroyed) return;
    to.on("close", () => hangUp.abort());
    const chunks = await this.options.provider.logs(request, hangUp.signal);
    to.writeHead(200, { "content-type": "text/plain" }).flushHeaders();
    await pipeline(chunks, to);
  }

  private async sample(): Promise<NodeSample> {
    const { provider, pods } = this.options;
    return this.meter.sample(await provider.stats(), (uid) => pods.podOf(uid), Date.now());
  }
}
