import { PINGS } from "../discovery.ts";
import { replyStatusOf } from "../http/site-error.ts";
import type { PodRecord } from "../pods/pod-record.ts";
import { advance, advanceDeletion, podToSend } from "./advance.ts";
import type { UpstreamLink } from "./submit.ts";
import { statusReplySchema } from "./upstream-replies.ts";

const MAX_SPLITS = 32;

function mayBeOnePodsFault(error: unknown): boolean {
  return [400, 404, 413, 422, 500].includes(replyStatusOf(error) ?? 0);
}

async function askAbout(link: UpstreamLink, records: readonly PodRecord[]): Promise<void> {
  const request = { method: "GET", path: "/status", body: records.map(podToSend) } as const;
  const reply = await link.client.json(request, statusReplySchema);
  for (const record of records) await advance(link, record, reply.get(record.uid));
}

/** Some plugins fail a whole request over one pod, such as one that they do not know. Halving finds the others. */
async function askInParts(link: UpstreamLink, records: readonly PodRecord[]): Promise<boolean> {
  const failed = [records];
  let anyAnswered = false;
  for (let splits = 0; splits < MAX_SPLITS && failed.length > 0; splits++) {
    const group = failed.pop() ?? [];
    const middle = Math.ceil(group.length / 2);
    for (const half of group.length > 1 ? [group.slice(0, middle), group.slice(middle)] : []) {
      try {
        await askAbout(link, half);
        anyAnswered = true;
      } catch (error) {
        if (!mayBeOnePodsFault(error)) throw error;
        failed.push(half);
      }
    }
    // Deleting that pod is how its owner gets rid of the fault.
    const culprit = group.length === 1 ? link.book.get(group[0]?.uid ?? "") : undefined;
    if (culprit !== undefined) await advanceDeletion(link, culprit, undefined);
  }
  return anyAnswered;
}

/** Asks about all these pods in one request. Rejects if the site gives no usable answer about any. */
export async function poll(link: UpstreamLink, records: readonly PodRecord[]): Promise<void> {
  if (records.length === 0) return;
  await askAbout(link, records).catch(async (error: unknown) => {
    if (!mayBeOnePodsFault(error)) throw error;
    await link.client.text(PINGS[link.protocol]);
    if (!(await askInParts(link, records))) throw error;
  });
}
