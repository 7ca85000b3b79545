import type { AllocationUse, Pod } from "@podferry/core";
import { type Allocation, livePods } from "../allocation/state.ts";
import { requestedCpus, requestedGpus } from "../request/plan-job.ts";
import { planOf } from "./job-script.ts";
import type { QueueWaits } from "./queue-waits.ts";
import type { Site } from "./site.ts";
import type { WholeSite } from "./whole-site.ts";

interface Amount {
  cpus: number;
  gpus: number;
}

interface Use {
  waitingPods: number;
  readonly allocated: Amount;
  readonly used: Amount;
}

/** Each scrape of the metrics would otherwise plan every running job again. */
const SIZES = new WeakMap<Pod, { readonly asked: Amount; readonly granted: Amount }>();

function sizesOf(site: Site, state: Allocation, pod: Pod): { readonly asked: Amount; readonly granted: Amount } {
  const known = SIZES.get(pod);
  if (known) return known;
  const { cpus, gpus } = planOf(site, state).request;
  const sizes = { asked: { cpus: requestedCpus(pod) || 1, gpus: requestedGpus(pod) }, granted: { cpus, gpus } };
  SIZES.set(pod, sizes);
  return sizes;
}

export function allocationUse(sites: readonly WholeSite[], waits: QueueWaits): AllocationUse[] {
  const uses = new Map<string, Use>();
  const useOf = (namespace: string): Use => {
    const use = uses.get(namespace) ?? { waitingPods: 0, allocated: { cpus: 0, gpus: 0 }, used: { cpus: 0, gpus: 0 } };
    uses.set(namespace, use);
    return use;
  };
  const add = (sum: Amount, { cpus, gpus }: Amount, times = 1): void => {
    sum.cpus += cpus * times;
    sum.gpus += gpus * times;
  };
  for (const namespace of waits.keys()) useOf(namespace);
  for (const site of sites) {
    for (const { namespace, room } of site.pools.allocated()) add(useOf(namespace).allocated, room);
    for (const { state } of site.allocations.values()) {
      const pods = livePods(state);
      for (const { namespace, pod, report } of pods) {
        if (report) add(useOf(namespace).used, sizesOf(site, state, pod).asked);
        else useOf(namespace).waitingPods++;
      }
      if (pods[0] && state.pool === undefined && state.stage.name === "running")
        add(
          useOf(pods[0].namespace).allocated,
          sizesOf(site, state, pods[0].pod).granted,
          state.gang?.size || pods.length,
        );
    }
  }
  return [...uses].map(([namespace, use]) => {
    const { pods = 0, seconds = 0 } = waits.get(namespace) ?? {};
    return { namespace, ...use, startedPods: pods, waitedSeconds: seconds };
  });
}
