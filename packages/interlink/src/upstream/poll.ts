import { PINGS } from "../discovery.ts";
import { replyStatusOf } from "../http/site-error.ts";
import type { SitePod } from "../pods/site-pod.ts";
import { advance, advanceDeletion, podToSend } from "./advance.ts";
import type { UpstreamLink } from "./submit.ts";
import { statusReplySchema } from "./upstream-replies.ts";

const MAX_SPLITS = 32;

function mayBeOnePodsFault(error: unknown): boolean {
  return [400, 404, 413, 422, 500].includes(replyStatusOf(error) ?? 0);
}

async function askAbout(link: UpstreamLink, pods: readonly SitePod[]): Promise<void> {
  const request = { method: "GET", path: "/status", body: pods.map(({ record }) => podToSend(record)) } as const;
  const reply = await link.client.json(request, statusReplySchema);
  for (const pod of pods) await advance(link, pod, reply.get(pod.record.uid));
}

/** Some plugins fail a whole request over one pod, such as one that they do not know. Halving finds the others. */
async function askInParts(link: UpstreamLink, pods: readonly SitePod[]): Promise<boolean> {
  const failed = [pods];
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
    const culprit = group.length === 1 ? group[0] : undefined;
    if (culprit !== undefined) await advanceDeletion(link, culprit, undefined);
  }
  return anyAnswered;
}

/** Asks about all these pods in one request. Rejects if the site gives no usable answer about any. */
export async function poll(link: UpstreamLink, pods: readonly SitePod[]): Promise<void> {
  if (pods.length === 0) return;
  await askAbout(link, pods).catch(async (error: unknown) => {
    if (!mayBeOnePodsFault(error)) throw error;
    await link.client.text(PINGS[link.protocol]);
    if (!(await askInParts(link, pods))) throw error;
  });
}
