import { type Feature, type Logger, messageOf, ProviderError } from "@podferry/core";
import { admit, describeGap } from "@podferry/core/admission";
import { hasStartedAny, isTerminal, waitingStatus } from "@podferry/core/status";
import { WorkQueue } from "@podferry/provider-kit";
import { parseJson } from "@podferry/system/json";
import { atMost, pause } from "@podferry/system/waiting";
import { PINGS } from "../discovery.ts";
import { replyStatusOf } from "../http/site-error.ts";
import { withoutSecrets } from "../pods/pod-record.ts";
import type { SitePod } from "../pods/site-pod.ts";
import type { Site } from "../site.ts";
import { sendDelete } from "./advance.ts";
import { poll } from "./poll.ts";
import { submit, type UpstreamLink } from "./submit.ts";
import { upstreamCapabilities } from "./upstream-capabilities.ts";
import { upstreamLogs } from "./upstream-logs.ts";
import { capacityIn } from "./upstream-replies.ts";

const MAX_CONCURRENT_CREATES = 4;

/** An interLink API server or plugin. Calls only change the registry; a loop brings the site in line with it. */
export function upstreamSite(link: UpstreamLink, log: Logger): Site {
  const { client, pods, protocol, config, settings } = link;
  const { registry } = pods;
  const capabilities = upstreamCapabilities(config.features);
  const closing = new AbortController();
  const submits = new WorkQueue<SitePod>({
    concurrency: MAX_CONCURRENT_CREATES,
    work: (pod) => submit(link, pod),
    onError: ({ record: { uid } }, error) => log.error({ uid, error: messageOf(error) }, "cannot record a create"),
  });
  let pollFailure: string | undefined;

  async function lack(feature: Feature): Promise<never> {
    throw new ProviderError("unsupported", describeGap(capabilities, feature));
  }

  function submitIfHeld(pod: SitePod | undefined): void {
    if (pod?.record.stage === "held") submits.add(pod);
  }

  async function tick(): Promise<void> {
    // A pod whose create is under way is left alone, so that no delete overtakes it.
    const live = [...registry.pods.values()].filter((pod) => !isTerminal(pod.record.status) && !submits.isRunning(pod));
    const sent = live.filter(({ record }) => record.stage !== "held");
    for (const pod of live) submitIfHeld(pod);
    try {
      await poll(link, sent);
      pollFailure = undefined;
    } catch (error) {
      if (pollFailure === undefined) log.warn({ error: messageOf(error) }, "cannot poll the site");
      pollFailure = messageOf(error);
    }
  }

  const caughtUp = tick();
  const polling = caughtUp.then(async () => {
    for (;;) {
      await pause(config.pollIntervalSeconds * 1000, closing.signal);
      if (closing.signal.aborted) return;
      await tick();
    }
  });

  return {
    capabilities,
    caughtUp,
    async create(input) {
      const { uid } = input.pod.metadata;
      const result = await registry.create(uid, async () => {
        const { refusals, warnings } = admit(input.pod, capabilities, settings);
        if (refusals.length > 0) return { refusals };
        const status = waitingStatus(input.pod, { startedAtMs: Date.now() });
        const pod = await pods.store({ uid, stage: "held", input, status });
        for (const { field, message } of warnings) pod.warn("UnsupportedField", `${field}: ${message}`);
        return pod;
      });
      submitIfHeld(registry.pods.get(uid));
      return result;
    },
    // As after a create that got no answer: the site is asked about the pod, and never sent it again.
    adopt(input, jobId) {
      const { metadata, status } = input.pod;
      const stage = jobId === undefined && !hasStartedAny(status) ? "sent" : "accepted";
      return registry.readopt(metadata.uid, () =>
        pods.store({ uid: metadata.uid, stage, sentAtMs: Date.now(), jobId, status, input: withoutSecrets(input) }),
      );
    },
    async update(input) {
      await registry.update(input);
      submitIfHeld(registry.pods.get(input.pod.metadata.uid));
    },
    delete: (uid, options) => registry.delete(uid, options),
    /** An upstream site keeps an ended pod's files until it is told to delete it. */
    async cleanUp(record) {
      if (record.stage === "held") return;
      await sendDelete(link, record, pollFailure === undefined).catch((error: unknown) => {
        // Plugins fail to delete a pod that they never had, or have deleted already.
        const neverHadIt = record.stage === "sent" && replyStatusOf(error) === 500;
        if (!neverHadIt && !record.deletion?.delivered) throw error;
      });
    },
    logs: async (request, signal) => upstreamLogs(client, pods.require(request.uid).record, request, signal),
    exec: () => lack("exec"),
    attach: () => lack("attach"),
    connect: () => lack("portForward"),
    stats: async () => [],
    capacity: async () => capacityIn(parseJson(await client.text(PINGS[protocol]))),
    async health() {
      await client.text(PINGS[protocol]);
      return pollFailure === undefined ? { reachable: true } : { reachable: false, cause: pollFailure };
    },
    async close() {
      closing.abort();
      // A create that is cut off leaves its pod in doubt.
      await atMost(5000, submits.stop());
      client.close();
      await Promise.all([polling, submits.stop()]);
    },
  };
}
