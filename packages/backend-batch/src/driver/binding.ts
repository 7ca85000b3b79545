import { type Capabilities, type Finding, type Pod, type PodInput, SetupError } from "@podferry/core";
import { admit } from "@podferry/core/admission";
import { backoffOf, unsupportedField } from "@podferry/core/lifecycle";
import type { StoredPod } from "@podferry/provider-kit";
import { type JournalEntry, type JournalFields, restore } from "../allocation/journal.ts";
import { obstacleOf } from "../allocation/obstacle.ts";
import type { Policy } from "../allocation/state.ts";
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
  throw new SetupError(
    `${site.store.dirOf(uid)} has lost the pod's definition`,
    "restore it, or remove that directory to give the pod up",
  );
}

export async function bindNew(
  site: Site,
  given: PodInput,
  capabilities: (pod: Pod) => Capabilities,
): Promise<AllocationDriver | { readonly refusals: readonly Finding[] }> {
  const { uid, namespace, name } = given.pod.metadata;
  // Whether that can be honoured depends on the site.
  if (given.pod.spec.securityContext?.fsGroup !== undefined) await site.provision().catch(() => {});
  const verdicts = [
    admit(given.pod, capabilities(given.pod), site.context.settings),
    planJob(given.pod, site.config, site.scheduler.name),
  ];
  const refusals = verdicts.flatMap((verdict) => verdict.refusals);
  if (refusals.length > 0) return { refusals };
  const input = normalize(given);
  const startedAtMs = Date.parse(given.pod.status?.startTime ?? "") || Date.now();
  const fields = { namespace, name, startedAtMs, revision: 1, digest: digestOf(input) };
  await site.store.create(uid, input, [fields]);
  const driver = bind(site, uid, fields, input);
  for (const finding of verdicts.flatMap(({ warnings }) => warnings))
    site.statuses.announce({ ...unsupportedField(finding), uid, atMs: Date.now() });
  driver.wake();
  return driver;
}
