import {
  type Capabilities,
  type CreateResult,
  type Feature,
  type Health,
  type Logger,
  type LogRequest,
  messageOf,
  type PodInput,
  type PodUsage,
  ProviderError,
  type ResourceList,
} from "@podferry/core";
import { admit, describeGap } from "@podferry/core/admission";
import { hasStartedAny, isTerminal, waitingStatus } from "@podferry/core/status";
import { WorkQueue } from "@podferry/provider-kit";
import { parseJson } from "@podferry/system/json";
import { atMost, pause } from "@podferry/system/waiting";
import { PINGS } from "../discovery.ts";
import { replyStatusOf } from "../http/site-error.ts";
import { type PodRecord, withoutSecrets } from "../pods/pod-record.ts";
import type { SitePod } from "../pods/site-pod.ts";
import type { Site } from "../site.ts";
import { sendDelete } from "./advance.ts";
import { poll } from "./poll.ts";
import { submit, type UpstreamLink } from "./submit.ts";

const MAX_CONCURRENT_CREATES = 4;

import { upstreamCapabilities } from "./upstream-capabilities.ts";
import { upstreamLogs } from "./upstream-logs.ts";
import { capacityIn } from "./upstream-replies.ts";

/** An interLink API server or plugin. Calls only change the registry; a loop brings the site in line with it. */
export class UpstreamSite implements Site {
  readonly capabilities: Capabilities;
  readonly caughtUp: Promise<void>;
  readonly #closing = new AbortController();
  readonly #submits: WorkQueue<SitePod>;
  readonly #polling: Promise<void>;
  #pollFailure: string | undefined;

  constructor(
    private readonly link: UpstreamLink,
    private readonly log: Logger,
  ) {
    this.capabilities = upstreamCapabilities(link.config.features);
    this.#submits = new WorkQueue({
      concurrency: MAX_CONCURRENT_CREATES,
      work: (pod) => submit(link, pod),
      onError: ({ record: { uid } }, error) => log.error({ uid, error: messageOf(error) }, "cannot record a create"),
    });
    this.caughtUp = this.#tick();
    this.#polling = this.#keepPolling();
  }

  async create(input: PodInput): Promise<CreateResult> {
    const { pods, settings } = this.link;
    const { uid } = input.pod.metadata;
    const result = await pods.registry.create(uid, async () => {
      const { refusals, warnings } = admit(input.pod, this.capabilities, settings);
      if (refusals.length > 0) return { refusals };
      const status = waitingStatus(input.pod, { startedAtMs: Date.now() });
      const pod = await pods.store({ uid, stage: "held", input, status });
      for (const { field, message } of warnings) pod.warn("UnsupportedField", `${field}: ${message}`);
      return pod;
    });
    this.#submitIfHeld(pods.registry.pods.get(uid));
    return result;
  }

  /** As after a create that got no answer: the site is asked about the pod, and never sent it again. */
  adopt(input: PodInput, jobId: string | undefined): Promise<boolean> {
    const { registry, store } = this.link.pods;
    const { metadata, status } = input.pod;
    const stage = jobId === undefined && !hasStartedAny(status) ? "sent" : "accepted";
    return registry.readopt(metadata.uid, () =>
      store({ uid: metadata.uid, stage, sentAtMs: Date.now(), jobId, status, input: withoutSecrets(input) }),
    );
  }

  async update(input: PodInput): Promise<void> {
    const { registry } = this.link.pods;
    await registry.update(input);
    this.#submitIfHeld(registry.pods.get(input.pod.metadata.uid));
  }

  delete(uid: string, options?: { readonly gracePeriodSeconds?: number }): Promise<void> {
    return this.link.pods.registry.delete(uid, options);
  }

  /** An upstream site keeps an ended pod's files until it is told to delete it. */
  async cleanUp(record: PodRecord): Promise<void> {
    if (record.stage === "held") return;
    await sendDelete(this.link, record, this.#pollFailure === undefined).catch((error: unknown) => {
      // Plugins fail to delete a pod that they never had, or have deleted already.
      const neverHadIt = record.stage === "sent" && replyStatusOf(error) === 500;
      if (!neverHadIt && !record.deletion?.delivered) throw error;
    });
  }

  async logs(request: LogRequest, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
    return upstreamLogs(this.link.client, this.link.pods.require(request.uid).record, request, signal);
  }

  readonly exec = (): Promise<never> => this.#lack("exec");
  readonly attach = (): Promise<never> => this.#lack("attach");
  readonly connect = (): Promise<never> => this.#lack("portForward");

  async stats(): Promise<readonly PodUsage[]> {
    return [];
  }

  async capacity(): Promise<ResourceList> {
    return capacityIn(parseJson(await this.link.client.text(PINGS[this.link.protocol])));
  }

  async health(): Promise<Health> {
    await this.link.client.text(PINGS[this.link.protocol]);
    return this.#pollFailure === undefined ? { reachable: true } : { reachable: false, cause: this.#pollFailure };
  }

  async close(): Promise<void> {
    this.#closing.abort();
    // A create that is cut off leaves its pod in doubt.
    await atMost(5000, this.#submits.stop());
    this.link.client.close();
    await Promise.all([this.#polling, this.#submits.stop()]);
  }

  async #lack(feature: Feature): Promise<never> {
    throw new ProviderError("unsupported", describeGap(this.capabilities, feature));
  }

  #submitIfHeld(pod: SitePod | undefined): void {
    if (pod?.record.stage === "held") this.#submits.add(pod);
  }

  async #tick(): Promise<void> {
    // A pod whose create is under way is left alone, so that no delete overtakes it.
    const live = [...this.link.pods.registry.pods.values()].filter(
      (pod) => !isTerminal(pod.record.status) && !this.#submits.isRunning(pod),
    );
    const sent = live.filter(({ record }) => record.stage !== "held");
    for (const pod of live) this.#submitIfHeld(pod);
    try {
      await poll(this.link, sent);
      this.#pollFailure = undefined;
    } catch (error) {
      if (this.#pollFailure === undefined) this.log.warn({ error: messageOf(error) }, "cannot poll the site");
      this.#pollFailure = messageOf(error);
    }
  }

  async #keepPolling(): Promise<void> {
    await this.caughtUp;
    for (;;) {
      await pause(this.link.config.pollIntervalSeconds * 1000, this.#closing.signal);
      if (this.#closing.signal.aborted) return;
      await this.#tick();
    }
  }
}
