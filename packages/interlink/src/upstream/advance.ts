import { messageOf, type Pod } from "@podferry/core";
import { DEADLINE_EXCEEDED, isTerminal, statusFromContainers } from "@podferry/core/status";
import { replyStatusOf } from "../http/site-error.ts";
import { type PodRecord, withoutSecrets } from "../pods/pod-record.ts";
import type { SitePod } from "../pods/site-pod.ts";
import type { UpstreamLink } from "./submit.ts";
import type { ReportedContainer, ReportedPod } from "./upstream-replies.ts";

const OUTCOME_UNKNOWN = {
  reason: "SubmitOutcomeUnknown",
  message:
    "The site did not confirm the create and has not reported the pod since. It was not sent again, as it could run twice",
};

/** The API server passes on only pods whose phase says that they can still change. */
export function podToSend({ input, status, jobId }: PodRecord): Pod {
  const { pod } = withoutSecrets(input);
  const annotations = { ...pod.metadata.annotations, ...(jobId && { JobID: jobId }) };
  return { ...pod, metadata: { ...pod.metadata, annotations }, status };
}

/** A pod that the site does not know is as good as deleted, but a proxy's 404 could mean anything. */
export async function sendDelete(
  { client, protocol }: UpstreamLink,
  record: PodRecord,
  siteIsUp: boolean,
): Promise<void> {
  const pod = podToSend(record);
  const body = {
    ...pod,
    metadata: { ...pod.metadata, deletionGracePeriodSeconds: record.deletion?.gracePeriodSeconds },
  };
  await client.text({ method: protocol === "plugin" ? "POST" : "DELETE", path: "/delete", body }).catch((error) => {
    if (!siteIsUp || replyStatusOf(error) !== 404) throw error;
  });
}

/** Without an id, a container that has ended counts as one that never ran, and so has no log. */
function identified(container: ReportedContainer, jobId: string): ReportedContainer {
  const { name, state, containerID = `interlink://${jobId}/${name}` } = container;
  if (state?.waiting) return container;
  return {
    ...container,
    containerID,
    state: state?.terminated ? { terminated: { ...state.terminated, containerID } } : state,
  };
}

function takeReport(pod: SitePod, reported: ReportedPod): Promise<void> {
  return pod.change(({ uid, input, status, jobId = reported.jobId, deletion }) => {
    const containers = reported.containers.map((each) => identified(each, jobId ?? uid));
    const derived = statusFromContainers(input.pod, containers, status, Date.now());
    const ending = isTerminal(derived) && deletion?.failure ? { phase: "Failed", ...deletion.failure } : {};
    return { stage: "accepted", jobId, status: { ...derived, ...ending } };
  });
}

/** A plugin drops a deleted pod without a last word, and can answer 200 to a delete that failed. */
export async function advanceDeletion(
  link: UpstreamLink,
  pod: SitePod,
  reported: ReportedPod | undefined,
): Promise<void> {
  const { deletion } = pod.record;
  if (deletion === undefined) return;
  const stillRuns = reported?.containers.some(({ state }) => state?.running) === true;
  if (deletion.delivered && !stillRuns) return pod.fail(deletion.failure ?? {});
  try {
    await sendDelete(link, pod.record, true);
  } catch (error) {
    return pod.warn("FailedKillPod", `Will try again: ${messageOf(error)}`);
  }
  await pod.change((now) => (now.deletion === deletion ? { deletion: { ...deletion, delivered: true } } : {}));
}

export async function advance(link: UpstreamLink, pod: SitePod, reported: ReportedPod | undefined): Promise<void> {
  if (reported !== undefined) await takeReport(pod, reported);
  const { record } = pod;
  if (isTerminal(record.status)) return;

  const { activeDeadlineSeconds = Number.POSITIVE_INFINITY } = record.input.pod.spec;
  if (record.deletion === undefined) {
    const unconfirmed =
      record.stage === "sent" && Date.now() > (record.sentAtMs ?? 0) + link.config.createTimeoutSeconds * 1000;
    const overdue = Date.now() > Date.parse(record.status?.startTime ?? "") + activeDeadlineSeconds * 1000;
    if (unconfirmed) {
      // If the delete fails here, forgetting the pod sends another.
      await sendDelete(link, record, true).catch(() => {});
      return pod.fail(OUTCOME_UNKNOWN);
    }
    if (overdue) await pod.change(() => ({ deletion: { failure: DEADLINE_EXCEEDED } }));
  }
  await advanceDeletion(link, pod, reported);
}
