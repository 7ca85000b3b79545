import type { PodInput } from "@podferry/core";
import {
  type DesiredFile,
  type JobContents,
  type JobReport,
  NewerFormatError,
  parseReport,
  type SubmitReply,
  taskOutputFile,
} from "@podferry/job-runner/protocol";
import type { Action } from "../allocation/actions.ts";
import type { Fact } from "../allocation/events.ts";
import { pooledJobId } from "../allocation/ids.ts";
import { type Allocation, type BoundPod, livePods } from "../allocation/state.ts";
import { programsOf } from "../provision/provisioned.ts";
import { JOB_STDERR } from "../schedulers/scheduler.ts";
import { desiredFile, readInput } from "./desired-state.ts";
import { describeJob } from "./job-script.ts";
import { runnerOf, type Site } from "./site.ts";

/** Does what the allocation machine has decided, and says what came of it. It decides nothing. */
export async function perform(site: Site, state: Allocation, action: Action): Promise<Fact> {
  const { agent, scheduler } = site;
  const podOf = (uid: string): BoundPod => state.pods.find((pod) => pod.uid === uid) as BoundPod;
  const isPooled = state.pool !== undefined;
  const fileOf = async (pod: BoundPod): Promise<DesiredFile> => desiredFile(site, pod, await readInput(site, pod.uid));
  switch (action.type) {
    case "connect":
      await agent.link();
      await scheduler.prepare();
      return { type: "submitBegan" };
    case "submit":
      return isPooled ? enqueue(site, state, await fileOf(podOf(state.id))) : submit(site, state, action.afterAttempt);
    case "readSubmit":
      return answerOf(site, await (await agent.link()).call("readSubmit", { id: state.id, attempt: action.attempt }));
    case "restore": {
      // Any of a pool's jobs may have run a pod whose claim is lost, so it is never offered again.
      const mayHaveRun = ({ report, claim }: BoundPod): unknown => report || claim === "runner" || isPooled;
      const started = livePods(state).flatMap((pod) => (mayHaveRun(pod) ? pod.uid : []));
      const contents = isPooled
        ? { id: state.id, pods: [await fileOf(podOf(state.id))], files: {}, programs: [] }
        : await contentsOf(site, state);
      await (await agent.link()).call("restore", { ...contents, started });
      return { type: "restored" };
    }
    case "revoke": {
      const isRevoked = await (await agent.link()).call("revoke", action.uid);
      return { type: "claimed", uid: action.uid, by: isRevoked ? "podferry" : "runner" };
    }
    case "sendSpec": {
      const pod = podOf(action.uid);
      const file = await fileOf(pod);
      await site.transport.sendSpec(file, () => runnerOf(site, state, pod));
      return { type: "specSent", uid: pod.uid, revision: file.revision };
    }
    case "readReport": {
      const { uid, look, absence } = action;
      // A job attribute of the same number says less than the file.
      const knownSequence = state.policy.hasLiveFiles ? podOf(uid).report?.sequence : undefined;
      const text = (await site.readReports({ uid, knownSequence })).get(uid);
      return { type: "reported", uid, report: reportIn(text), read: { look, absence } };
    }
    case "terminate":
      if (!isPooled) await scheduler.terminate(action.jobId, { isGang: state.gang !== undefined });
      else await (await runnerOf(site, state, podOf(state.id))).call("desire", (await fileOf(podOf(state.id))).text);
      return { type: "jobSignalled" };
    case "cancel":
      // A pool cancels its job when every pod in it has come this far.
      if (!isPooled) await (action.jobId === undefined ? scheduler.cancelByTag(state.id) : site.cancel(action.jobId));
      return { type: "jobCancelled" };
    case "fetchOutput":
      await scheduler.fetchOutput?.(action.jobId);
      return { type: "outputFetched" };
    case "readStderr": {
      const { allocationId: id = state.id, task } = state.pods[0]?.report?.job ?? {};
      const file = task === undefined ? JOB_STDERR : taskOutputFile(task);
      const stderr = await (await agent.link()).call("tail", { id, file });
      return { type: "stderrRead", stderr, written: scheduler.endFromOutput?.(stderr) };
    }
    case "cleanUp":
      await site.store.removeInput(action.uid);
      if (action.isAtSite) await (await agent.link()).call("removeSecrets", action.uid);
      return { type: "cleanedUp", uid: action.uid };
  }
}

/** A report that a dying node tore counts as none. One of a newer format leaves the pod as it is. */
function reportIn(text: string | undefined): JobReport | undefined {
  try {
    return text === undefined ? undefined : parseReport(text);
  } catch (error) {
    if (error instanceof NewerFormatError) throw error;
    return undefined;
  }
}

async function contentsOf(site: Site, state: Allocation): Promise<JobContents & { readonly command: string }> {
  const provisioned = await site.provision();
  const live = livePods(state);
  const inputs = await Promise.all(live.map(({ uid }) => readInput(site, uid)));
  const pods = live.map((pod, index) => desiredFile(site, pod, inputs[index] as PodInput));
  const isOnClusterNetwork = inputs.some(({ network }) => network?.cluster);
  const submission = site.scheduler.render(describeJob(site, provisioned, state, isOnClusterNetwork));
  return { id: state.id, pods, programs: programsOf(provisioned), ...submission };
}

async function submit(site: Site, state: Allocation, afterAttempt: number): Promise<Fact> {
  const { scheduler } = site;
  const link = await site.agent.link();
  await scheduler.prepare();
  const { pods, ...contents } = await contentsOf(site, state);
  const reply = await link.call("submit", { ...contents, pods, afterAttempt });
  return { ...answerOf(site, reply), revisions: Object.fromEntries(pods.map(({ uid, revision }) => [uid, revision])) };
}

async function enqueue({ agent }: Site, { pool = "" }: Allocation, file: DesiredFile): Promise<Fact> {
  await (await agent.link()).call("enqueue", file);
  const outcome = { outcome: "accepted", id: pooledJobId(pool) } as const;
  return { type: "submitAnswered", attempt: 1, outcome, revisions: { [file.uid]: file.revision } };
}

export function answerOf(
  { scheduler }: Site,
  { attempt, result }: SubmitReply,
): Extract<Fact, { type: "submitAnswered" }> {
  const outcome = result && scheduler.readSubmit({ ...result, stdout: Buffer.from(result.stdout) });
  return { type: "submitAnswered", attempt, outcome };
}
