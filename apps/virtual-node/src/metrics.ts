import type { AllocationUse } from "@podferry/core";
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

  /** For a backend that has a queue. */
  observeAllocations(read: () => readonly AllocationUse[]): void {
    const labelNames = ["namespace"];
    const total = (name: string, help: string, figureOf: (use: AllocationUse) => number): void => {
      const collect = (): void => {
        counter.reset();
        for (const use of read()) counter.inc({ namespace: use.namespace }, figureOf(use));
      };
      const counter: Counter = new Counter({ name, help, labelNames, registers: [this.registry], collect });
    };
    total("podferry_queue_wait_seconds_total", "From create to leaving the queue, summed.", (use) => use.waitedSeconds);
    total("podferry_queue_starts_total", "Pods that have left the queue.", (use) => use.startedPods);
    this.gauge("podferry_queue_waiting_pods", "Pods that no job has taken yet.", labelNames, (gauge) => {
      gauge.reset();
      for (const { namespace, waitingPods } of read()) gauge.set({ namespace }, waitingPods);
    });
    const help = "CPUs and GPUs that running jobs hold (allocated), and that their pods asked for (used).";
    this.gauge("podferry_allocation", help, ["namespace", "resource", "state"], (gauge) => {
      gauge.reset();
      for (const { namespace, allocated, used } of read())
        for (const [state, { cpus, gpus }] of Object.entries({ allocated, used })) {
          gauge.set({ namespace, resource: "cpu", state }, cpus);
          gauge.set({ namespace, resource: "gpu", state }, gpus);
        }
    });
  }

  private gauge(name: string, help: string, labelNames: readonly string[], read: (gauge: Gauge) => void): void {
    const gauge: Gauge = new Gauge({ name, help, labelNames, registers: [this.registry], collect: () => read(gauge) });
  }
}
