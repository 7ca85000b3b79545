import type { ContainerAddress, Feature, InstanceRef, PodUsage, Provider, SandboxRef } from "@podferry/core";
import { ProviderError } from "@podferry/core";
import { describeGap } from "@podferry/core/admission";
import type { Host, PodWorker } from "@podferry/core/driver";
import { runningInstance, slotsOf } from "@podferry/core/lifecycle";
import { chooseLogAttempt } from "@podferry/core/status";
import { formatLogs } from "@podferry/logs/format-logs";
import type { StatusCache } from "./status-cache.ts";

type PodAccess = Pick<Provider, "logs" | "exec" | "attach" | "connect" | "connectNetwork" | "stats">;

function unknownPod(uid: string): ProviderError {
  return new ProviderError("not-found", `pod ${uid} is not known here`);
}

/** The provider's calls that read from pods or run in them, and change nothing about their lifecycle. */
export function podAccess(
  { runtime, statuses }: Host & { readonly statuses: StatusCache },
  workers: ReadonlyMap<string, PodWorker>,
): PodAccess {
  const unsupported = (feature: Feature): ProviderError =>
    new ProviderError("unsupported", describeGap(runtime.capabilities, feature));

  function workerFor(uid: string, feature: Feature): PodWorker {
    if (!runtime.capabilities.supports.includes(feature)) throw unsupported(feature);
    const worker = workers.get(uid);
    if (!worker) throw unknownPod(uid);
    return worker;
  }

  function runningRef({ uid, container }: ContainerAddress, feature: Feature): InstanceRef {
    const { plan, state } = workerFor(uid, feature);
    const slot = slotsOf(plan, state).find(({ planned }) => planned.name === container);
    const instance = slot && runningInstance(slot);
    if (!instance) throw new ProviderError("not-found", `container not found ("${container}")`);
    return { podUid: uid, container, attempt: instance.attempt };
  }

  function sandboxOf(uid: string): SandboxRef {
    const { sandbox, finishedAtMs } = workerFor(uid, "portForward").state;
    if (sandbox.stage !== "ready" || finishedAtMs !== undefined)
      throw new ProviderError("bad-request", "the pod is not running");
    return { podUid: uid, attempt: sandbox.attempt };
  }

  async function usageOf({ plan, state }: PodWorker): Promise<PodUsage> {
    const containers = await Promise.all(
      slotsOf(plan, state).map(async (slot) => {
        const instance = runningInstance(slot);
        const { name } = slot.planned;
        // A container that ends as it is measured must not cost the others their figures.
        const usage =
          instance &&
          (await runtime
            .usage?.({ podUid: plan.uid, container: name, attempt: instance.attempt })
            .catch(() => undefined));
        return usage ? [{ ...usage, name, startedAtMs: instance.startedAtMs }] : [];
      }),
    );
    return { uid: plan.uid, containers: containers.flat() };
  }

  const connectNetwork = runtime.connectNetwork?.bind(runtime);
  return {
    async logs(request, signal) {
      const { uid, container, follow = false, tailLines, sinceMs } = request;
      const report = statuses.get(uid);
      if (!report) throw unknownPod(uid);
      const ref = { podUid: uid, container, attempt: chooseLogAttempt(report, request) };
      return formatLogs(runtime.logs(ref, { follow, tailLines, sinceMs }, signal), request);
    },
    async exec(target, command, options) {
      if (command.length === 0)
        throw new ProviderError("bad-request", "you must specify at least one command for the container");
      return runtime.exec(runningRef(target, "exec"), command, options);
    },
    async attach(target, options) {
      const ref = runningRef(target, "attach");
      if (!runtime.attach) throw unsupported("attach");
      return runtime.attach(ref, options);
    },
    connect: async (uid, port) => runtime.connect(sandboxOf(uid), "127.0.0.1", port),
    connectNetwork: connectNetwork && (async (uid) => connectNetwork(sandboxOf(uid))),
    async stats() {
      const usages = await Promise.all([...workers.values()].map(usageOf));
      return usages.filter(({ containers }) => containers.length > 0);
    },
  };
}
