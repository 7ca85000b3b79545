import type { Provider } from "@podferry/core";
import { describeFindings } from "@podferry/core/admission";
import { missingObjects } from "@podferry/core/resolve";
import type { UpstreamCreated } from "@podferry/interlink/protocol";
import { HttpError } from "@podferry/provider-kit/http-error";
import * as z from "zod";
import { JSON_TYPE, type Route, TEXT_TYPE, taking } from "../http/route.ts";
import type { PodFeed } from "../pod-feed.ts";
import { checkedPod } from "../untrusted-pod.ts";
import { pinger } from "./ping.ts";
import { upstreamInput } from "./upstream-input.ts";
import type { UpstreamPods } from "./upstream-pods.ts";
import { upstreamReport } from "./upstream-report.ts";
import {
  type CreateBody,
  createSchema,
  deleteSchema,
  logRequestOf,
  logsSchema,
  statusSchema,
} from "./upstream-requests.ts";

const LOST = { phase: "Failed", message: "The site has lost its record of this pod" } as const;

const entries = z.array(z.looseObject({ name: z.string() })).describe("Kubernetes ContainerStatus objects");
const text = z.string();
const statusReply = z.array(
  z.object({ name: text, UID: text, namespace: text, JID: text, containers: entries, initContainers: entries }),
);

/** interLink's own routes, for a virtual kubelet and for an API server alike. Both take nothing but 200 for success. */
export function upstreamRoutes(
  provider: Provider,
  feed: PodFeed,
  pods: UpstreamPods,
  literalsAreRaw: boolean,
): readonly Route[] {
  const ping = pinger(provider);

  async function create(body: CreateBody): Promise<UpstreamCreated> {
    const { uid } = body.pod.metadata;
    if (!feed.reports.has(uid)) {
      const input = upstreamInput(body, literalsAreRaw);
      // No upstream route could bring a missing object later, so the pod would wait for ever.
      const missing = missingObjects(input);
      if (missing.length > 0) throw new HttpError(400, `not sent by interLink: ${describeFindings(missing)}`);
      // The paths of projected files are the caller's too, and are only now part of the pod.
      const result = await pods.create({ ...input, pod: checkedPod(input.pod) });
      if (result.outcome === "refused") throw new HttpError(400, describeFindings(result.refusals));
    }
    // A restarted virtual kubelet adopts only pods with a job id, and a batch job has none yet.
    return { PodUID: uid, PodJID: feed.reports.get(uid)?.jobId ?? uid };
  }

  return [
    {
      path: "/create",
      methods: ["POST"],
      summary: "Run a pod. Repeating the call for a UID does nothing.",
      reply: { contentType: JSON_TYPE, schema: z.object({ PodUID: text, PodJID: text }) },
      ...taking(createSchema, async (body) => ({ json: await create(body) })),
    },
    {
      path: "/delete",
      methods: ["DELETE", "POST"],
      summary: "Stop a pod and remove it. An unknown pod succeeds, and will never run.",
      reply: { contentType: JSON_TYPE },
      ...taking(deleteSchema, async ({ metadata }) => {
        await pods.delete(metadata.uid, metadata.deletionGracePeriodSeconds);
        return { json: {} };
      }),
    },
    {
      path: "/status",
      methods: ["GET", "POST"],
      summary: "Container states, adjusted for a stock virtual kubelet. An empty list is a ping.",
      reply: { contentType: JSON_TYPE, schema: statusReply },
      ...taking(statusSchema, async (asked) => {
        pods.askedAbout(asked.map(({ metadata }) => metadata.uid));
        if (asked.length === 0) return { json: await ping() };
        const statuses = asked.flatMap((pod) => {
          const { uid, name = "", namespace = "" } = pod.metadata;
          const report =
            feed.reports.get(uid) ?? (pods.isLost(uid) ? { uid, name, namespace, status: LOST } : undefined);
          return (report && upstreamReport(pod, report)) ?? [];
        });
        return { json: statuses };
      }),
    },
    {
      path: "/getLogs",
      methods: ["GET", "POST"],
      summary: "A container's log.",
      streams: true,
      reply: { contentType: TEXT_TYPE },
      ...taking(logsSchema, async (body, { signal }) => ({
        stream: await provider.logs(logRequestOf(body, Date.now()), signal),
        contentType: TEXT_TYPE,
      })),
    },
    {
      path: "/pinglink",
      methods: ["POST", "GET"],
      summary: "Whether the backend answers, and its capacity.",
      reply: { contentType: JSON_TYPE },
      answer: async () => {
        pods.askedAbout([]);
        return { json: await ping() };
      },
    },
    {
      path: "/updateCache",
      methods: ["POST"],
      summary: "Succeeds without effect: statuses are never stale here.",
      reply: { contentType: TEXT_TYPE },
      answer: () => ({ text: "Updated cache" }),
    },
  ];
}
