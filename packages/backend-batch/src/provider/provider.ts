import { join } from "node:path";
import type { BackendContext, Capabilities, Pod, PodUsage, Provider } from "@podferry/core";
import { ImagePuller } from "@podferry/core/driver";
import { allContainerStatuses } from "@podferry/core/status";
import { openPodStore, StatusCache } from "@podferry/provider-kit";
import { KeyedQueue } from "@podferry/system/keyed-queue";
import { AgentConnection } from "../agent/agent-connection.ts";
import { RunnerLinks } from "../agent/runner-links.ts";
import { siteImages } from "../images/site-images.ts";
import { provisioner } from "../provision/provision.ts";
import type { Provisioned } from "../provision/provisioned.ts";
import { readRunner } from "../runner-file.ts";
import type { BatchScheduler } from "../schedulers/scheduler.ts";
import type { SiteShell } from "../shell/site-shell.ts";
import { BatchPods, loadRecords } from "./batch-pods.ts";
import { canceller } from "./canceller.ts";
import { siteCapabilities } from "./capabilities.ts";
import { launcherOf, requireIsolation } from "./launcher-choice.ts";
import { podAccess } from "./pod-access.ts";
import type { Ledger } from "./pod-record.ts";
import { QueueWatch } from "./queue-watch.ts";
import { jobsDirOf, routeOf, type Site, type SiteConfig, trustsPods } from "./site.ts";
import { SubmitGate } from "./submit-gate.ts";

export interface BatchParts {
  readonly config: SiteConfig;
  readonly context: BackendContext;
  /** Closed with the provider. */
  readonly shell: SiteShell;
  readonly scheduler: BatchScheduler;
}

/** A runner's last figures stay in its file after a container has ended. */
async function usageOf(site: Site, pods: BatchPods): Promise<PodUsage[]> {
  const runningIn = (uid: string): string[] => {
    const { report, final } = pods.byUid.get(uid)?.record.facts ?? {};
    const statuses = final ? [] : allContainerStatuses(report?.status);
    return statuses.filter(({ state }) => state?.running).map(({ name }) => name);
  };
  const uids = [...pods.byUid.keys()].filter((uid) => runningIn(uid).length > 0);
  if (uids.length === 0 || site.route === "transfer") return [];
  return (await (await site.agent.link()).call("usage", uids))
    .map(({ uid, containers }) => ({ uid, containers: containers.filter(({ name }) => runningIn(uid).includes(name)) }))
    .filter(({ containers }) => containers.length > 0);
}

export async function openBatchProvider({ config, context, shell, scheduler }: BatchParts): Promise<Provider> {
  const { log, settings } = context;
  requireIsolation(config, context);
  const ledger: Ledger = {
    store: await openPodStore(join(context.stateDir, "backend")),
    board: new StatusCache(),
    writes: new KeyedQueue(),
  };
  const records = await loadRecords(ledger);
  const provide = provisioner(shell, config, await readRunner());
  let expectsRealIds = false;
  const provision = async (): Promise<Provisioned> => {
    const provisioned = await provide();
    expectsRealIds = config.subordinateIds && provisioned.hasSubordinateIds;
    return provisioned;
  };
  const route = routeOf(scheduler.name, config);
  const jobsDir = jobsDirOf(config, context);
  const trusted = trustsPods(context);
  const capabilities = (pod?: Pod): Capabilities => {
    const launcher = pod ? launcherOf({ config, context }, pod) : config.launcher;
    return siteCapabilities({ launcher, trusted, expectsRealIds }, route, config);
  };

  const agent = new AgentConnection({
    shell,
    provision,
    jobsDir,
    log,
    onConnected: (link) => pods.catchUp(link),
    onReport: (file) => pods.receive(file),
  });
  const images = siteImages({ shell, agent, provision, config, trusted, isShared: route === "shared" });
  const site: Site = {
    config,
    context,
    scheduler,
    route,
    jobsDir,
    agent,
    runners: new RunnerLinks(agent, scheduler),
    gate: new SubmitGate(config),
    images,
    puller: new ImagePuller(images, settings),
    provision,
    expectsRealIds: () => expectsRealIds,
    cancel: canceller(scheduler),
  };
  const pods: BatchPods = new BatchPods(site, ledger, capabilities);
  for (const record of records) pods.add(record);
  const queue = new QueueWatch({
    scheduler,
    intervalMs: config.queryIntervalSeconds * 1000,
    log,
    watched: () => [...pods.byUid.values()].filter(({ isSubmitted }) => isSubmitted),
    isWanted: (uid) => pods.isLive(uid),
  });

  return {
    get capabilities() {
      return capabilities();
    },
    create: (input) => pods.create(input),
    update: (input) => pods.update(input),
    delete: (uid, options) => pods.delete(uid, options?.gracePeriodSeconds),
    forget: (uid) => pods.forget(uid),
    watch: (listener) => ledger.board.watch(listener),
    ...podAccess(site, (uid) => pods.byUid.get(uid)?.record, capabilities),
    stats: () => usageOf(site, pods),
    // The size of the cluster says little of one account's share, and pods wait in its queue anyway.
    capacity: async () => ({}),
    async health() {
      const cause = agent.problem ?? queue.problem;
      return cause === undefined ? { reachable: true } : { reachable: false, cause };
    },
    close: () =>
      pods.close(async () => {
        queue.close();
        site.gate.close();
        site.puller.close();
        await agent.close();
        // A submit command outlives the connection, and may still have to log in.
        if (!pods.mayBeSubmitting) await scheduler.withdrawCredentials?.();
        await shell.close();
      }),
  };
}
