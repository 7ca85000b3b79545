import type { Duplex } from "node:stream";
import { type Capabilities, type Feature, type PodUsage, type Provider, ProviderError } from "@podferry/core";
import { allContainerStatuses, chooseLogAttempt, isTerminal } from "@podferry/core/status";
import type { RunnerApi } from "@podferry/job-runner/protocol";
import { formatLogs } from "@podferry/logs/format-logs";
import { remoteLog } from "@podferry/logs/remote-log";
import type { Link } from "@podferry/transport/link";
import { remoteSession } from "@podferry/transport/sessions";
import type { PodBinding } from "./pod-binding.ts";
import { runnerOf, type Site } from "./site.ts";

type Access = Pick<Provider, "logs" | "exec" | "attach" | "connect" | "connectNetwork" | "stats">;

/** The operations that look into a pod: logs from the job's directory, and the rest from its runner. */
export function podAccess(pods: ReadonlyMap<string, PodBinding>, capabilities: () => Capabilities): Access {
  function bindingOf(uid: string): PodBinding {
    const binding = pods.get(uid);
    if (!binding?.pod) throw new ProviderError("not-found", `pod ${uid} not found`);
    return binding;
  }

  function runningIn(uid: string): string[] {
    const { report, final } = pods.get(uid)?.pod ?? {};
    return allContainerStatuses(final ? undefined : report?.status).flatMap(({ name, state }) =>
      state?.running ? name : [],
    );
  }

  async function enter(uid: string, feature: Feature): Promise<Link<RunnerApi>> {
    const { supports, gaps } = capabilities();
    if (!supports.includes(feature)) {
      throw new ProviderError(
        "unsupported",
        `${feature} is not available: ${gaps?.[feature]?.why ?? "the launcher lacks it"}`,
      );
    }
    const { pod, driver } = bindingOf(uid);
    const { site, state } = driver;
    const { name, report, final } = pod;
    if (final || (report && isTerminal(report.status)))
      throw new ProviderError("bad-request", `pod "${name}" has ended`);
    if (!report || state.jobId === undefined)
      throw new ProviderError("bad-request", `the job of pod "${name}" has not started`);
    return runnerOf(site, state, pod);
  }

  async function connectNetwork(uid: string): Promise<Duplex> {
    const router = bindingOf(uid).pod.report?.router;
    if (!router) throw new ProviderError("bad-request", "the pod's job is not on the cluster's network");
    return bindingOf(uid).driver.site.routers.open(uid, router, async () =>
      (await enter(uid, "portForward")).stream("connectNetwork", uid),
    );
  }

  return {
    // A pod's address reaches its job as an update.
    connectNetwork: capabilities().supports.includes("podUpdates") ? connectNetwork : undefined,
    async logs(request, signal) {
      const { uid, container, follow = false, tailLines, sinceMs } = request;
      const { report, hasEnded, driver } = bindingOf(uid);
      const { site } = driver;
      const address = {
        uid,
        container,
        attempt: chooseLogAttempt(report, request),
        selection: { follow, tailLines, sinceMs },
      };
      const channel = hasEnded
        ? await (await site.agent.link()).stream("logs", address)
        : await site.transport.logs(address, () => enter(uid, "liveLogs"));
      return formatLogs(remoteLog(channel, signal), request);
    },
    async exec({ uid, container }, command, options) {
      return remoteSession(await (await enter(uid, "exec")).stream("exec", { uid, container, command, options }));
    },
    async attach({ uid, container }, options) {
      return remoteSession(await (await enter(uid, "attach")).stream("attach", { uid, container, options }));
    },
    async connect(uid, port) {
      const runner = await enter(uid, "portForward");
      // The runner in a job of the first release takes the port alone.
      return runner.stream("connect", bindingOf(uid).pod.report?.uid ? { uid, port } : (port as never));
    },
    async stats() {
      const running = [...pods.values()].filter(({ uid }) => runningIn(uid).length > 0);
      const ask = (site: Site): Promise<readonly PodUsage[]> =>
        site.transport.usage(running.flatMap(({ uid, driver }) => (driver.site === site ? uid : [])));
      const usages = await Promise.all([...new Set(running.map(({ driver }) => driver.site))].map(ask));
      // A runner's last figures stay in its file after a container has ended.
      return usages
        .flat()
        .map(({ uid, containers }) => ({
          uid,
          containers: containers.filter(({ name }) => runningIn(uid).includes(name)),
        }))
        .filter(({ containers }) => containers.length > 0);
    },
  };
}
