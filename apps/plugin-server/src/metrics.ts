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
  const gauge = (name: string, help: string, labelNames: string[], read: (gauge: Gauge) => void | Promise<void>) => {
    const made: Gauge = new Gauge({ name, help, labelNames, registers, collect: () => read(made) });
  };
  gauge("podferry_server_open_streams", "Logs, watches and sessions in progress", [], (it) => it.set(streams.size));
  gauge("podferry_pods", "Pods known, by phase", ["phase"], (it) => {
    for (const phase of ["Pending", "Running", "Succeeded", "Failed"]) it.set({ phase }, 0);
    for (const { status } of feed.reports.values()) it.inc({ phase: status.phase });
  });
  gauge("podferry_backend_reachable", "1 if the backend answers", [], async (it) =>
    it.set(Number((await provider.health()).reachable)),
  );
  return {
    registry,
    observe(route, code, seconds) {
      requests.inc({ route, code });
      durations.observe({ route }, seconds);
    },
  };
}
