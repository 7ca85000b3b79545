import { join } from "node:path";
import type { BackendContext, Provider } from "@podferry/core";
import { PodRegistry } from "@podferry/provider-kit";
import { capacityOf, factsOf } from "../request/machines.ts";
import { teamOf } from "../request/teams.ts";
import { readRunner } from "../runner-file.ts";
import { allocationUse } from "./allocation-use.ts";
import { bindLost, bindNew, bindStored } from "./binding.ts";
import { requireIsolation } from "./launcher-choice.ts";
import { ownWorkDirOf, workDirsInUse } from "./logins.ts";
import { type BatchParts, type OpenSite, openSite } from "./open-site.ts";
import { podAccess } from "./pod-access.ts";
import { preview } from "./preview.ts";
import type { QueueWaits } from "./queue-waits.ts";
import type { SiteConfig } from "./site.ts";
import type { Registry, WholeSite } from "./whole-site.ts";

/** `connect` makes the parts of a team's own login, or without a directory those of the backend's. */
export async function openBatchProvider(
  config: SiteConfig,
  context: BackendContext,
  connect: (ownWorkDir: string | undefined) => BatchParts,
): Promise<Provider> {
  requireIsolation(config, context);
  const registry: Registry = await PodRegistry.open(join(context.stateDir, "backend"), { log: context.log });
  const { statuses, pods } = registry;
  const runner = await readRunner();
  const waits: QueueWaits = new Map();
  const inUse = workDirsInUse(config);
  const logins = new Map<string | undefined, OpenSite>();

  function siteAt(ownWorkDir: string | undefined): WholeSite {
    const login = logins.get(ownWorkDir) ?? openSite(connect(ownWorkDir), registry, runner, waits);
    logins.set(ownWorkDir, login);
    return login.site;
  }

  const first = inUse.map(siteAt)[0] as WholeSite;
  /** Any site refuses a namespace that is in no team. */
  function siteFor(namespace: string): WholeSite {
    const team = teamOf(config, namespace);
    return team ? siteAt(ownWorkDirOf(config, team)) : (logins.get(undefined)?.site ?? first);
  }

  // A pod stays at the login that it began at, for as long as the config has that.
  await bindStored(registry, ({ workDir, namespace }) =>
    workDir === undefined || inUse.includes(workDir) ? siteAt(workDir) : siteFor(namespace),
  );
  const sites = [...logins.values()].map(({ site }) => site);
  for (const login of logins.values()) login.start();
  const machines = (): WholeSite["machines"]["usable"] => sites.flatMap((site) => site.machines.usable);

  return {
    get capabilities() {
      return first.capabilities();
    },
    preview: (input) => preview(siteFor(input.pod.metadata.namespace), input),
    create: (input) =>
      registry.create(input.pod.metadata.uid, () => bindNew(siteFor(input.pod.metadata.namespace), input)),
    adopt: (input, jobId) =>
      registry.readopt(input.pod.metadata.uid, () => bindLost(siteFor(input.pod.metadata.namespace), input, jobId)),
    update: (input) => registry.update(input),
    delete: (uid, options) => registry.delete(uid, options),
    async forget(uid) {
      const { driver, pod } = pods.get(uid) ?? {};
      await registry.forget(uid);
      if (driver?.state.submitBegan && (!pod?.report || driver.state.gang)) driver.site.disown(driver.state.id);
    },
    watch: (listener) => statuses.watch(listener),
    ...podAccess(pods, () => first.capabilities()),
    async capacity() {
      await Promise.all(sites.map((site) => site.machines.refresh()));
      return capacityOf(machines());
    },
    machines: () => factsOf(machines()),
    allocationUse: () => allocationUse(sites, waits),
    catchUp: async () => void (await Promise.all([...logins.values()].map((login) => login.catchUp()))),
    async health() {
      // One team's broken login must not close the node to the others. Its own pods show the cause.
      const healths = [...logins.values()].map((login) => login.health());
      return healths.find(({ reachable }) => reachable) ?? healths[0] ?? { reachable: true };
    },
    async close() {
      await Promise.all([...[...logins.values()].map((login) => login.close()), registry.close()]);
    },
  };
}
