import { Counter, collectDefaultMetrics, Gauge, Registry } from "prom-client";
import type { NodeLease } from "./node/lease.ts";
import type { NodeController } from "./node/node-controller.ts";
import type { PodController } from "./pods/pod-controller.ts";

const PHASES = ["Pending", "Running", "Succeeded", "Failed"];

/** podferry's own figures, for `/metrics`. */
export class NodeMetrics {
  readonly registry = new Registry();
  readonly apiRequests = new Counter({
    name: "podferry_api_requests_total",
    help: "Requests to the API server, by method and HTTP status. Status 0 means no answer.",
    labelNames: ["method", "status"],
    registers: [this.registry],
  });
  readonly droppedEvents = new Counter({
    name: "podferry_events_dropped_total",
    help: "Events that were not written, because too many were waiting or the API server refused them.",
    registers: [this.registry],
  });

  observe(pods: PodController, nodeController: NodeController, lease: NodeLease): void {
    collectDefaultMetrics({ register: this.registry });
    this.gauge("podferry_pods", "Pods on this node, by phase.", ["phase"], (gauge) => {
      for (const phase of PHASES) gauge.set({ phase }, 0);
      for (const { status } of pods.table.all()) gauge.inc({ phase: status?.phase ?? "Pending" });
    });
    this.gauge("podferry_queue_depth", "Pods with work waiting or under way, by its destination.", ["to"], (gauge) => {
      gauge.set({ to: "backend" }, pods.toProvider.depth);
      gauge.set({ to: "api" }, pods.toApi.depth);
    });
    this.gauge("podferry_followed_objects", "ConfigMaps and Secrets that are watched or polled.", [], (gauge) =>
      gauge.set(pods.objects.size),
    );
    this.gauge("podferry_backend_reachable", "1 while the backend answers.", [], (gauge) =>
      gauge.set(Number(nodeController.backendReachable)),
    );
    this.gauge("podferry_lease_held", "1 while this daemon may act for the Node.", [], (gauge) =>
      gauge.set(Number(lease.held)),
    );
  }

  private gauge(name: string, help: string, labelNames: readonly string[], read: (gauge: Gauge) => void): void {
    const gauge: Gauge = new Gauge({ name, help, labelNames, registers: [this.registry], collect: () => read(gauge) });
  }
}
