import { join } from "node:path";
import { type BackendContext, type Capabilities, messageOf, type Pod, type Provider } from "@podferry/core";
import { ImagePuller } from "@podferry/core/driver";
import { type AgentApi, parseReport, type ReportFile } from "@podferry/job-runner/protocol";
import { PodRegistry, WorkQueue } from "@podferry/provider-kit";
import type { Link } from "@podferry/transport/link";
import { AgentConnection } from "../agent/agent-connection.ts";
import { RouterStreams } from "../agent/router-streams.ts";
import { RunnerLinks } from "../agent/runner-links.ts";
import type { JournalEntry } from "../allocation/journal.ts";
import { KEEP_ALIVE_SECONDS } from "../config.ts";
import { siteImages } from "../images/site-images.ts";
import { type Provision, provisioner } from "../provision/provision.ts";
import { readRunner } from "../runner-file.ts";
import type { BatchScheduler } from "../schedulers/scheduler.ts";
import { openShell } from "../ssh/open-shell.ts";
import type { SiteShell } from "../ssh/site-shell.ts";
import type { AllocationDriver } from "./allocation-driver.ts";
import { batched } from "./batched.ts";
import { bindLost, bindNew, bindStored } from "./binding.ts";
import { siteCapabilities } from "./capabilities.ts";
import { launcherOf, requireIsolation } from "./launcher-choice.ts";
import { podAccess } from "./pod-access.ts";
import { PurgeWatch } from "./purge-watch.ts";
import { QueueWatch } from "./queue-watch.ts";
import { jobsDirOf, type Site, type SiteConfig, transportKindOf, trustsPods } from "./site.ts";
import { SubmitGate } from "./submit-gate.ts";
import { transportOf } from "./transport.ts";

export interface BatchParts {
  readonly config: SiteConfig;
  readonly context: BackendContext;
  /** Closed with the provider. */
  readonly shell: SiteShell;
  readonly scheduler: BatchScheduler;
}

export async function openBatchProvider({ config, context, shell, scheduler }: BatchParts): Promise<Provider> {
  const { log, settings } = context;
  requireIsolation(config, context);
  const registry = await PodRegistry.open<JournalEntry, AllocationDriver>(join(context.stateDir, "backend"), { log });
  const { store, statuses, pods } = registry;
  const provide = provisioner(shell, config, await readRunner());
  let expectsRealIds = false;
  const provision: Provision = async (options) => {
    const provisioned = await provide(options);
    expectsRealIds = config.subordinateIds && provisioned.hasSubordinateIds;
    return provisioned;
  };
  const kind = transportKindOf(scheduler.name, config);
  const jobsDir = jobsDirOf(config, context);
  const trusted = trustsPods(context);
  const capabilities = (pod?: Pod): Capabilities => {
    const launcher = pod ? launcherOf({ config, context }, pod) : config.launcher;
    return siteCapabilities({ launcher, trusted, expectsRealIds }, kind, config);
  };

  function receive({ uid, text }: ReportFile): void {
    try {
      if (pods.get(uid)?.hasEnded === false)
        pods.get(uid)?.observe({ type: "reported", uid, report: parseReport(text) });
    } catch (error) {
      log.warn({ uid, cause: messageOf(error) }, "cannot read a job's status");
    }
  }

  const isAwaited = (uid: string): boolean => context.awaitsPod?.(uid) ?? false;
  /** The directories at the site that belonged to no pod when the connection was made. */
  let orphans = new Set<string>();

  /** Slurm makes a job's directory again if it launches the job just as that is cancelled. */
  const cancelled = new Set<string>();

  function removeOrphans(live?: ReadonlySet<string>): void {
    for (const uid of cancelled) if (live?.has(uid) === false && cancelled.delete(uid)) orphans.add(uid);
    for (const uid of [...orphans].filter((orphan) => !isAwaited(orphan))) {
      orphans.delete(uid);
      registry
        .withPod(uid, async (pod) => pod ?? (await agent.link()).call("remove", uid))
        .catch((error) => log.warn({ uid, cause: messageOf(error) }, "cannot remove an orphan's directory"));
    }
  }

  async function forget(uid: string): Promise<void> {
    const driver = pods.get(uid);
    await registry.forget(uid);
    if (driver?.state.submitBegan && !driver.pod.report) cancelled.add(uid);
  }

  async function catchUp(link: Link<AgentApi>): Promise<void> {
    orphans = new Set((await link.call("list", null)).filter((uid) => !pods.has(uid)));
    removeOrphans();
    for (const pod of pods.values()) pod.observe({ type: "reconnected" });
  }

  const pingIntervalMs = (config.ssh?.keepAliveSeconds ?? KEEP_ALIVE_SECONDS) * 1000;
  const agent = new AgentConnection({
    shell,
    provision,
    jobsDir,
    pingIntervalMs,
    log,
    onConnected: catchUp,
    onReport: receive,
  });
  const images = siteImages({ shell, agent, provision, config, trusted, isShared: kind === "shared" });
  const site: Site = {
    ...{ config, context, store, statuses, scheduler, jobsDir, agent, images, provision },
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
    expectsRealIds: () => expectsRealIds,
    cancel: batched((ids) => scheduler.cancel(ids)),
    readReports: batched(async (requests) => {
      const files = await (await agent.link()).call("reports", requests);
      return new Map(files.map(({ uid, text }) => [uid, text]));
    }),
  };
  await registry.adopt((stored) => bindStored(site, stored));
  // Only now, or the directories of pods that were not adopted yet would count as orphans.
  agent.link().catch(() => {});
  for (const pod of [...pods.values()].sort((a, b) => a.pod.startedAtMs - b.pod.startedAtMs)) pod.wake();
  const queue = new QueueWatch({
    scheduler,
    intervalMs: config.queryIntervalSeconds * 1000,
    log,
    allocations: pods,
    isAwaited,
    onSwept: removeOrphans,
  });
  const purges = new PurgeWatch(site, pods);

  return {
    get capabilities() {
      return capabilities();
    },
    create: (input) => registry.create(input.pod.metadata.uid, () => bindNew(site, input, capabilities)),
    adopt: (input, jobId) => registry.readopt(input.pod.metadata.uid, () => bindLost(site, input, jobId, capabilities)),
    update: (input) => registry.update(input),
    delete: (uid, options) => registry.delete(uid, options),
    forget,
    watch: (listener) => statuses.watch(listener),
    ...podAccess(site, pods, capabilities),
    // The size of the cluster says little of one account's share, and pods wait in its queue anyway.
    capacity: async () => ({}),
    async health() {
      const cause = agent.problem ?? queue.problem;
      return cause === undefined ? { reachable: true } : { reachable: false, cause };
    },
    async close() {
      // Steps and calls that wait for the site end when it has been hung up on.
      const closing = Promise.all([site.steps.stop(), registry.close()]);
      queue.close();
      purges.close();
      site.gate.close();
      site.puller.close();
      await agent.close();
      // A submit command outlives the connection, and may still have to log in.
      const isSubmitting = ({ state }: AllocationDriver): boolean =>
        ["submitting", "unconfirmed"].includes(state.stage.name);
      if (![...pods.values()].some(isSubmitting)) await scheduler.withdrawCredentials?.();
      await Promise.all([shell.close(), site.routers.close()]);
      await closing;
    },
  };
}
