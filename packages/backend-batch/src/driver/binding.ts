/** Gives each pod its allocation: one of its own, a place in a pool, or its gang's. */
import type { Finding, PodInput } from "@podferry/core";
import { backoffOf, unsupportedField } from "@podferry/core/lifecycle";
import { gangMarkOf } from "@podferry/core/spec";
import { hasStartedAny, isTerminal } from "@podferry/core/status";
import { gangId, isArrayPool } from "../allocation/ids.ts";
import {
  adoptedFields,
  type Binding,
  boundPodOf,
  type JournalEntry,
  type JournalFields,
  restore,
} from "../allocation/journal.ts";
import { obstacleOf } from "../allocation/obstacle.ts";
import { type Allocation, graceOf, type Policy, vacancies } from "../allocation/state.ts";
import { planJob } from "../request/plan-job.ts";
import { choosePool } from "../request/plan-pool.ts";
import { AllocationDriver } from "./allocation-driver.ts";
import { digestOf, normalize } from "./desired-state.ts";
import { formatOneLauncher, launcherOf } from "./launcher-choice.ts";
import { isGangOf, place } from "./placement.ts";
import { PodBinding } from "./pod-binding.ts";
import type { Registry, WholeSite } from "./whole-site.ts";

function bindingOf(site: WholeSite, uid: string, fields: JournalFields, input: PodInput | undefined): Binding {
  const [pod, obstacle] = [input?.pod, input && obstacleOf(input)];
  const launcher = pod && !fields.submitBegan ? launcherOf(site, pod) : formatOneLauncher(site.config, fields);
  return { uid, fields, pod, launcher, obstacle };
}

function allocationOf({ config, context, transport }: WholeSite, bindings: readonly Binding[]): Allocation {
  const policy: Policy = {
    hasLiveFiles: transport.kind !== "transfer",
    hasRemoteExec: config.reachIn,
    isSpooled: config.remote !== undefined,
    submitTimeoutSeconds: config.submitTimeoutSeconds,
    gangTimeoutSeconds: config.gangTimeoutSeconds,
    maxQueuedJobs: config.maxQueuedJobs,
    pullBackoff: backoffOf(context.settings),
  };
  const { uid, fields } = bindings[0] as Binding;
  return restore(fields.gang?.id ?? uid, policy, bindings, Date.now());
}

function open(site: WholeSite, bindings: readonly Binding[]): AllocationDriver {
  return new AllocationDriver(site, allocationOf(site, bindings));
}

/** The allocation that `count` such pods would get. Nothing of it is stored. */
export function draftAllocation(site: WholeSite, input: PodInput, count: number, known: JournalEntry): Allocation {
  const { uid, namespace, name } = input.pod.metadata;
  const fields = { namespace, name, startedAtMs: Date.now(), revision: 0, digest: "", ...known };
  return allocationOf(site, Array(count).fill(bindingOf(site, uid, fields, input)));
}

/** A gang's allocation is made once all of its members' journals have been read. */
export async function bindStored(registry: Registry, siteOf: (fields: JournalFields) => WholeSite): Promise<void> {
  const members = new Map<string, Binding[]>();
  const drivers = new Map<string, AllocationDriver>();
  await registry.adopt(({ uid, entries, input }) => {
    const fields: JournalFields = Object.assign({}, ...entries);
    // A create that was never acknowledged.
    if (!input && !fields.final && entries.length === 1 && !fields.submitBegan) return undefined;
    if (!input && !fields.final) throw new Error(`${registry.store.dirOf(uid)} has lost the pod's definition`);
    const site = siteOf(fields);
    const binding = bindingOf(site, uid, fields, input);
    const id = fields.gang?.id;
    if (id === undefined) return new PodBinding(uid, open(site, [binding]));
    members.set(id, [...(members.get(id) ?? []), binding]);
    return new PodBinding(uid, () => drivers.get(id) as AllocationDriver);
  });
  for (const [id, bindings] of members) drivers.set(id, open(siteOf((bindings[0] as Binding).fields), bindings));
  members.clear();
}

async function store(site: WholeSite, given: PodInput, known: JournalEntry): Promise<Binding> {
  const { uid, namespace, name } = given.pod.metadata;
  const input = normalize(given);
  const startedAtMs = Date.parse(given.pod.status?.startTime ?? "") || Date.now();
  // A job of a lost journal may be running this pod, and ignores any revision that is not above its own.
  const own = { namespace, name, startedAtMs, revision: Date.now(), digest: digestOf(input) };
  const fields = { ...own, workDir: site.ownWorkDir, ...known };
  await site.store.create(uid, input, [fields]);
  return bindingOf(site, uid, fields, input);
}

/** Joins the first allocation for which `mayJoin` holds, or else opens one. */
function joinOrOpen(
  site: WholeSite,
  given: PodInput,
  known: JournalEntry,
  mayJoin: (state: Allocation) => boolean,
): Promise<AllocationDriver> {
  return site.gangTurns.run(given.pod.metadata.namespace, async () => {
    for (const driver of site.allocations.values()) {
      const { gang } = driver.state;
      const member = async () => boundPodOf(await store(site, given, { ...known, gang }));
      if (gang && mayJoin(driver.state) && (await driver.join(mayJoin, member))) return driver;
    }
    return open(site, [await store(site, given, known)]);
  });
}

export async function bindNew(
  site: WholeSite,
  given: PodInput,
): Promise<PodBinding | { readonly refusals: readonly Finding[] }> {
  const { uid } = given.pod.metadata;
  const { refusals, warnings, gang, pool } = await place(site, given);
  if (refusals.length > 0) return { refusals };
  if (pool && isArrayPool(pool) && given.array?.hasMore) site.arrays.expectMore(pool, true);
  const driver = gang
    ? await joinOrOpen(
        site,
        given,
        { gang: { id: gangId(uid), name: gang.name, scope: gang.scope, size: gang.members } },
        (state) => isGangOf(state, given, gang) && !state.submitBegan && vacancies(state) > 0,
      )
    : open(site, [await store(site, given, { pool })]);
  for (const finding of warnings) site.statuses.announce({ ...unsupportedField(finding), uid, atMs: Date.now() });
  if (pool && isArrayPool(pool) && !given.array?.hasMore) site.arrays.expectMore(pool, false);
  driver.wake();
  return new PodBinding(uid, driver);
}

/** For a pod whose journal is lost. `jobId` only shows that it had a job: the pod's author can write any id there. */
export async function bindLost(
  site: WholeSite,
  given: PodInput,
  jobId: string | undefined,
): Promise<PodBinding | undefined> {
  const { pod } = given;
  const { uid, deletionTimestamp, deletionGracePeriodSeconds: gracePeriodSeconds = graceOf(pod) } = pod.metadata;
  const launcher = launcherOf(site, pod);
  const mark = isTerminal(pod.status) ? undefined : gangMarkOf(pod);
  const id = mark && (await (await site.agent.link()).call("allocationOf", uid));
  const showsJob = jobId !== undefined || hasStartedAny(pod.status) || Boolean(id);
  if (!showsJob && isTerminal(pod.status)) return undefined;
  if (!showsJob && !(await (await site.agent.link()).call("hasAttempt", uid))) {
    const bound = deletionTimestamp ? undefined : await bindNew(site, given);
    return bound instanceof PodBinding ? bound : undefined;
  }
  // It comes without its objects, so no runner may be sent it as a pod to run.
  const deletion = deletionTimestamp ? { atMs: Date.now(), gracePeriodSeconds } : undefined;
  const known = {
    ...(showsJob ? adoptedFields(pod.status, launcher) : ({ submitBegan: true, launcher } as const)),
    deletion,
  };
  const { pool } = choosePool(pod, site.config, planJob(pod, site.config, site.scheduler.name), !showsJob);
  const driver = id
    ? await joinOrOpen(site, given, { ...known, gang: { id, name: mark.name, size: 0 } }, (state) => state.id === id)
    : open(site, [await store(site, given, { ...known, pool })]);
  driver.wake();
  return new PodBinding(uid, driver);
}
