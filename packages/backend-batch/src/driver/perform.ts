import type { PodInput } from "@podferry/core";
import {
  type JobContents,
  type JobReport,
  NewerFormatError,
  parseReport,
  type SubmitReply,
} from "@podferry/job-runner/protocol";
import type { Action } from "../allocation/actions.ts";
import type { Fact } from "../allocation/events.ts";
import { type Allocation, type BoundPod, livePods } from "../allocation/state.ts";
import { programsOf } from "../provision/provisioned.ts";
import { JOB_STDERR } from "../schedulers/scheduler.ts";
import { desiredFile, readInput } from "./desired-state.ts";
import { describeJob } from "./job-script.ts";
import type { Site } from "./site.ts";

/** Does what the allocation machine has decided, and says what came of it. It decides nothing. */
export async function perform(site: Site, state: Allocation, action: Action): Promise<Fact> {
  const { agent, scheduler } = site;
  const podOf = (uid: string): BoundPod => state.pods.find((pod) => pod.uid === uid) as BoundPod;
  switch (action.type) {
    case "connect":
      await agent.link();
      await scheduler.prepare();
      return { type: "submitBegan" };
    case "submit":
      return submit(site, state, action.afterAttempt);
    case "readSubmit":
      return answerOf(site, await (await agent.link()).call("readSubmit", { id: state.id, attempt: action.attempt }));
    case "restore": {
      const started = livePods(state).flatMap(({ uid, report, claim }) => (report || claim === "runner" ? uid : []));
      await (await agent.link()).call("restore", { ...(await contentsOf(site, state)), started });
      return { type: "restored" };
    }
    case "revoke": {
      const isRevoked = await (await agent.link()).call("revoke", action.uid);
      return { type: "claimed", uid: action.uid, by: isRevoked ? "podferry" : "runner" };
    }
    case "sendSpec": {
      const pod = podOf(action.uid);
      const file = desiredFile(site, pod, await readInput(site, pod.uid));
      await site.transport.sendSpec(file, () => site.runners.to(state.jobId ?? "", pod.report?.relay ?? []));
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
      await scheduler.terminate(action.jobId);
      return { type: "jobSignalled" };
    case "cancel":
      await (action.jobId === undefined ? scheduler.cancelByTag(state.id) : site.cancel(action.jobId));
      return { type: "jobCancelled" };
    case "fetchOutput":
      await scheduler.fetchOutput?.(action.jobId);
      return { type: "outputFetched" };
    case "readStderr": {
      const stderr = await (await agent.link()).call("tail", { id: state.id, file: JOB_STDERR });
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

function answerOf({ scheduler }: Site, { attempt, result }: SubmitReply): Extract<Fact, { type: "submitAnswered" }> {
  const outcome = result && scheduler.readSubmit({ ...result, stdout: Buffer.from(result.stdout) });
  return { type: "submitAnswered", attempt, outcome };
}
