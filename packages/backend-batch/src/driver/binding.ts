import type { Capabilities, Finding, Pod, PodInput } from "@podferry/core";
import { admit } from "@podferry/core/admission";
import { backoffOf, unsupportedField } from "@podferry/core/lifecycle";
import { hasStartedAny, isTerminal } from "@podferry/core/status";
import type { StoredPod } from "@podferry/provider-kit";
import { adoptedFields, type JournalEntry, type JournalFields, restore } from "../allocation/journal.ts";
import { obstacleOf } from "../allocation/obstacle.ts";
import { graceOf, type Policy } from "../allocation/state.ts";
import { planJob } from "../request/plan-job.ts";
import { AllocationDriver } from "./allocation-driver.ts";
import { digestOf, normalize } from "./desired-state.ts";
import { formatOneLauncher, launcherOf } from "./launcher-choice.ts";
import type { Site } from "./site.ts";

/** Each pod gets an allocation of its own, whose id is the pod's UID. */
function bind(site: Site, uid: string, fields: JournalFields, input: PodInput | undefined): AllocationDriver {
  const { config, context, transport } = site;
  const [pod, obstacle] = [input?.pod, input && obstacleOf(input)];
  const policy: Policy = {
    hasLiveFiles: transport.kind !== "transfer",
    hasRemoteExec: config.reachIn,
    isSpooled: config.remote !== undefined,
    submitTimeoutSeconds: config.submitTimeoutSeconds,
    maxQueuedJobs: config.maxQueuedJobs,
    pullBackoff: backoffOf(context.settings),
  };
  const launcher = pod && !fields.submitBegan ? launcherOf(site, pod) : formatOneLauncher(config, fields);
  return new AllocationDriver(site, restore(uid, policy, [{ uid, fields, pod, launcher, obstacle }], Date.now()));
}

/** Nothing, for a create that was never acknowledged. */
export function bindStored(site: Site, { uid, entries, input }: StoredPod<JournalEntry>): AllocationDriver | undefined {
  const fields: JournalFields = Object.assign({}, ...entries);
  if (input || fields.final) return bind(site, uid, fields, input);
  if (entries.length === 1 && !fields.submitBegan) return undefined;
  throw new Error(`${site.store.dirOf(uid)} has lost the pod's definition`);
}

async function store(site: Site, given: PodInput, known: JournalEntry = {}): Promise<AllocationDriver> {
  const { uid, namespace, name } = given.pod.metadata;
  const input = normalize(given);
  const startedAtMs = Date.parse(given.pod.status?.startTime ?? "") || Date.now();
  // A job of a lost journal may be running this pod, and ignores any revision that is not above its own.
  const fields = { namespace, name, startedAtMs, revision: Date.now(), digest: digestOf(input), ...known };
  await site.store.create(uid, input, [fields]);
  return bind(site, uid, fields, input);
}

export async function bindNew(
  site: Site,
  given: PodInput,
  capabilities: (pod: Pod) => Capabilities,
): Promise<AllocationDriver | { readonly refusals: readonly Finding[] }> {
  const { uid } = given.pod.metadata;
  // Whether that can be honoured depends on the site.
  if (given.pod.spec.securityContext?.fsGroup !== undefined) await site.provision().catch(() => {});
  const verdicts = [
    admit(given.pod, capabilities(given.pod), site.context.settings),
    planJob(given.pod, site.config, site.scheduler.name),
  ];
  const refusals = verdicts.flatMap((verdict) => verdict.refusals);
  if (refusals.length > 0) return { refusals };
  const driver = await store(site, given);
  for (const finding of verdicts.flatMap(({ warnings }) => warnings))
    site.statuses.announce({ ...unsupportedField(finding), uid, atMs: Date.now() });
  driver.wake();
  return driver;
}

/** For a pod whose journal is lost. `jobId` only shows that it had a job: the pod's author can write any id there. */
export async function bindLost(
  site: Site,
  given: PodInput,
  jobId: string | undefined,
  capabilities: (pod: Pod) => Capabilities,
): Promise<AllocationDriver | undefined> {
  const { pod } = given;
  const { uid, deletionTimestamp, deletionGracePeriodSeconds: gracePeriodSeconds = graceOf(pod) } = pod.metadata;
  const launcher = launcherOf(site, pod);
  const showsJob = jobId !== undefined || hasStartedAny(pod.status);
  if (!showsJob && isTerminal(pod.status)) return undefined;
  if (!showsJob && !(await (await site.agent.link()).call("hasAttempt", uid))) {
    const bound = deletionTimestamp ? undefined : await bindNew(site, given, capabilities);
    return bound instanceof AllocationDriver ? bound : undefined;
  }
  const known = showsJob ? adoptedFields(pod.status, launcher) : ({ submitBegan: true, launcher } as const);
  // It comes without its objects, so no runner may be sent it as a pod to run.
  const deletion = deletionTimestamp ? { atMs: Date.now(), gracePeriodSeconds } : undefined;
  const driver = await store(site, given, { ...known, deletion });
  driver.wake();
  return driver;
}
