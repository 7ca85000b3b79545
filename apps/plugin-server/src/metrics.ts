import type { Provider } from "@podferry/core";
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { OpenStreams } from "./http/open-streams.ts";
import type { PodFeed } from "./pod-feed.ts";

export interface Metrics {
  readonly registry: Registry;
  observe(route: string, status: number, seconds: number): void;
}

export function createMetrics(provider: Provider, feed: PodFeed, streams: OpenStreams): Metrics {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const requests = new Counter({
    name: "podferry_server_requests_total",
    help: "Requests answered",
    labelNames: ["route", "code"],
    registers,
  });
  const durations = new Histogram({
    name: "podferry_server_request_duration_seconds",
    help: "Time until a reply's headers",
    labelNames: ["route"],
    registers,
  });
  new Gauge({
    name: "podferry_server_open_streams",
    help: "Logs, watches and sessions in progress",
    registers,
    collect(): void {
      this.set(streams.size);
    },
  });
  new Gauge({
    name: "podferry_pods",
    help: "Pods known, by phase",
    labelNames: ["phase"],
    registers,
    collect(): void {
      for (const phase of ["Pending", "Running", "Succeeded", "Failed"]) this.set({ phase }, 0);
      for (const { status } of feed.reports.values()) this.inc({ phase: status.phase });
    },
  });
  new Gauge({
    name: "podferry_backend_reachable",
    help: "1 if the backend answers",
    registers,
    async collect(): Promise<void> {
      this.set((await provider.health()).reachable ? 1 : 0);
    },
  });
  return {
    registry,
    observe(route, code, seconds) {
      requests.inc({ route, code });
      durations.observe({ route }, seconds);
    },
  };
}
