import { setTimeout as sleep } from "node:timers/promises";
import { type Health, messageOf } from "@podferry/core";
import { ImagePuller } from "@podferry/core/driver";
import { parseReport, type ReportFile } from "@podferry/job-runner/protocol";
import { WorkQueue } from "@podferry/provider-kit";
import { KeyedQueue } from "@podferry/system/keyed-queue";
import { AgentConnection } from "../agent/agent-connection.ts";
import { RouterStreams } from "../agent/router-streams.ts";
import { RunnerLinks } from "../agent/runner-links.ts";
import { Arrays } from "../arrays/arrays.ts";
import { KEEP_ALIVE_SECONDS } from "../config.ts";
import { siteImages } from "../images/site-images.ts";
import { Pools } from "../pools/pools.ts";
import { type Provision, provisioner } from "../provision/provision.ts";
import type { RunnerFiles } from "../runner-file.ts";
import type { BatchScheduler } from "../schedulers/scheduler.ts";
import { openShell } from "../ssh/open-shell.ts";
import type { SiteShell } from "../ssh/site-shell.ts";
import type { AllocationDriver } from "./allocation-driver.ts";
import { batched } from "./batched.ts";
import { siteCapabilities } from "./capabilities.ts";
import { launcherOf } from "./launcher-choice.ts";
import type { Login } from "./logins.ts";
import { MachineList } from "./machine-list.ts";
import { Orphans } from "./orphans.ts";
import { PurgeWatch } from "./purge-watch.ts";
import type { QueueWaits } from "./queue-waits.ts";
import { QueueWatch } from "./queue-watch.ts";
import { jobsDirOf, type SiteConfig, transportKindOf, trustsPods } from "./site.ts";
import { SubmitGate } from "./submit-gate.ts";
import { transportOf } from "./transport.ts";
import type { Registry, WholeSite } from "./whole-site.ts";

const CATCH_UP_MS = 10_000;

/** One login. */
export interface BatchParts extends Login<SiteConfig> {
  /** Closed with the provider. */
  readonly shell: SiteShell;
  readonly scheduler: BatchScheduler;
}

export interface OpenSite {
  readonly site: WholeSite;
  /** Call it once every stored pod is bound, or their directories would count as orphans. */
  start(): void;
  catchUp(): Promise<void>;
  health(): Health;
  close(): Promise<void>;
}

export function openSite(parts: BatchParts, registry: Registry, runner: RunnerFiles, waits: QueueWaits): OpenSite {
  const { config, context, shell, scheduler, ownWorkDir } = parts;
  const { log, settings } = context;
  const { store, statuses, pods } = registry;
  const provide = provisioner(shell, config, runner);
  let expectsRealIds = false;
  const provision: Provision = async (options) => {
    const provisioned = await provide(options);
    expectsRealIds = config.subordinateIds && provisioned.hasSubordinateIds;
    return provisioned;
  };
  const kind = transportKindOf(scheduler.name, config);
  const jobsDir = jobsDirOf(config, context);
  const trusted = trustsPods(context);
  let watches: { readonly queue: QueueWatch; readonly purges: PurgeWatch } | undefined;

  function receive({ uid, text }: ReportFile): void {
    const pod = pods.get(uid);
    try {
      if (!pod) pools.onReport(uid, text);
      else if (!pod.hasEnded && pod.driver.site === site)
        pod.driver.observe({ type: "reported", uid, report: parseReport(text) });
    } catch (error) {
      log.warn({ uid, cause: messageOf(error) }, "cannot read a job's status");
    }
  }

  const agent = new AgentConnection({
    ...{ shell, provision, jobsDir, log, onReport: receive },
    pingIntervalMs: (config.ssh?.keepAliveSeconds ?? KEEP_ALIVE_SECONDS) * 1000,
    async onConnected(link) {
      await orphans.find(link);
      for (const driver of site.allocations.values()) driver.observe({ type: "reconnected" });
    },
  });
  const images = siteImages({ shell, agent, provision, config, trusted, isShared: kind === "shared" });
  const site: WholeSite = {
    ...{ config, context, store, statuses, scheduler, jobsDir, agent, images, provision, ownWorkDir, waits },
    allocations: new Map(),
    gangTurns: new KeyedQueue(),
    get pools() {
      return pools;
    },
    get arrays() {
      return arrays;
    },
    machines: new MachineList(parts),
    steps: new WorkQueue({
      concurrency: Number.POSITIVE_INFINITY,
      work: (driver) => driver.step(),
      onError: (_, error) => log.debug({ cause: messageOf(error) }, "a step will be tried again"),
    }),
    transport: transportOf(kind, agent),
    runners: new RunnerLinks(agent, scheduler),
    routers: new RouterStreams(openShell(config.ssh, context), log),
    gate: new SubmitGate(config),
    puller: new ImagePuller(images, settings),
    capabilities(pod) {
      const launcher = pod ? launcherOf(parts, pod) : config.launcher;
      return siteCapabilities({ launcher, trusted, expectsRealIds }, kind, config);
    },
    expectsRealIds: () => expectsRealIds,
    disown: (id) => orphans.disown(id),
    queryNow: () => watches?.queue.queryNow(),
    cancel: batched((ids) => scheduler.cancel(ids)),
    readReports: batched(async (requests) => {
      const files = await (await agent.link()).call("reports", requests);
      return new Map(files.map(({ uid, text }) => [uid, text]));
    }),
  };
  const pools = new Pools(site);
  const arrays = new Arrays(site);
  const orphans = new Orphans(site, registry);

  return {
    site,
    start() {
      agent.link().catch(() => {});
      const startOf = ({ state }: AllocationDriver): number => state.pods[0]?.startedAtMs ?? 0;
      for (const driver of [...site.allocations.values()].sort((a, b) => startOf(a) - startOf(b))) driver.wake();
      const sweeping = { isAwaited: orphans.isAwaited.bind(orphans), onSwept: orphans.remove.bind(orphans) };
      watches = { queue: new QueueWatch(site, sweeping), purges: new PurgeWatch(site) };
    },
    async catchUp() {
      await agent.link().catch(() => {});
      // Each stored pod's first step reads its report.
      const giveUpMs = Date.now() + CATCH_UP_MS;
      while (site.allocations.size > 0 && agent.problem === undefined && Date.now() < giveUpMs) {
        await sleep(20);
        if (site.steps.depth === 0) break;
      }
    },
    health() {
      const cause = agent.problem ?? watches?.queue.problem;
      return cause === undefined ? { reachable: true } : { reachable: false, cause };
    },
    async close() {
      // Steps and calls that wait for the site end when it has been hung up on.
      const closing = site.steps.stop();
      watches?.queue.close();
      watches?.purges.close();
      site.gate.close();
      site.puller.close();
      await Promise.all([pools.close(!context.servesOthers), arrays.close()]);
      await orphans.removeArrays();
      await agent.close();
      // A submit command outlives the connection, and may still have to log in.
      const stages = [...site.allocations.values()].map(({ state }) => state.stage.name);
      if (!stages.includes("submitting") && !stages.includes("unconfirmed")) await scheduler.withdrawCredentials?.();
      await Promise.all([shell.close(), site.routers.close()]);
      await closing;
    },
  };
}
