import { messageOf, type PodStatus, type Settings } from "@podferry/core";
import { waitingStatus } from "@podferry/core/status";
import type { InterlinkConfig } from "../config.ts";
import type { UpstreamProtocol } from "../discovery.ts";
import type { SiteClient } from "../http/site-client.ts";
import { replyStatusOf, SiteError } from "../http/site-error.ts";
import { type PodRecord, withoutSecrets } from "../pods/pod-record.ts";
import type { SitePod } from "../pods/site-pod.ts";
import type { SitePods } from "../pods/site-pods.ts";
import { upstreamCreate } from "./upstream-create.ts";
import { createdSchema } from "./upstream-replies.ts";

/** These come from the proxy in front of a site, and say nothing about the pod. */
const TURNED_AWAY = [301, 302, 303, 307, 308, 401, 403, 404, 405, 407, 408, 429];

/** A 5xx can follow a submit that worked, as when a proxy gives up on a slow plugin. */
function meaningOf(error: unknown): "not-submitted" | "invalid" | "unknown" {
  const status = replyStatusOf(error) ?? 0;
  if ((error instanceof SiteError && error.outcome === "unsent") || TURNED_AWAY.includes(status))
    return "not-submitted";
  return status >= 400 && status < 500 ? "invalid" : "unknown";
}

export interface UpstreamLink {
  readonly client: SiteClient;
  readonly pods: SitePods;
  readonly protocol: UpstreamProtocol;
  readonly config: InterlinkConfig["stock"];
  readonly settings: Settings;
}

function heldStatus({ input, status }: PodRecord, problem?: string): PodStatus {
  const waiting = { reason: "CreateContainerConfigError", message: problem };
  const containers = Object.fromEntries(input.pod.spec.containers.map(({ name }) => [name, waiting]));
  const startedAtMs = Date.parse(status?.startTime ?? "");
  return waitingStatus(input.pod, { startedAtMs, containers: problem === undefined ? {} : containers });
}

/** Sends a held pod. Upstream plugins run a pod again on a repeated create, so it is held again only if none saw it. */
export async function submit(link: UpstreamLink, pod: SitePod): Promise<void> {
  const { client, protocol, config, settings } = link;
  const { record } = pod;
  if (record.stage !== "held" || pod.hasEnded) return;
  // A delete came while an earlier attempt was being turned away.
  if (record.deletion !== undefined) return pod.fail({});
  let body: unknown;
  try {
    body = upstreamCreate(protocol, record.input, settings);
  } catch (error) {
    return pod.change((now) => ({ status: heldStatus(now, messageOf(error)) }));
  }
  await pod.change((now) =>
    now.stage === "held" && !now.deletion ? { stage: "sent", sentAtMs: Date.now(), status: heldStatus(now) } : {},
  );
  if (pod.record.stage !== "sent") return;

  const request = {
    method: "POST",
    path: "/create",
    body,
    once: true,
    timeoutSeconds: config.createTimeoutSeconds,
  } as const;
  const reply = await client.json(request, createdSchema).catch((error: unknown) => ({ error }));
  if (!("error" in reply)) {
    return pod.change(() => ({ stage: "accepted", jobId: reply.PodJID }));
  }
  const message = messageOf(reply.error);
  switch (meaningOf(reply.error)) {
    case "not-submitted":
      await pod.change(() => ({ stage: "held" }));
      return pod.warn("FailedCreate", `Will try again: ${message}`);
    case "invalid":
      return pod.fail({ reason: "ProviderFailed", message, rejected: true }, { stage: "held" });
    case "unknown":
      await pod.change(({ input }) => ({ input: withoutSecrets(input) }));
      return pod.warn("SubmitOutcomeUnknown", `The site may have the pod, so it is not sent again: ${message}`);
  }
}
