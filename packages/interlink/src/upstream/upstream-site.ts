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
import { isTerminal, waitingStatus } from "@podferry/core/status";
import { parseJson } from "@podferry/system/json";
import { pause } from "@podferry/system/waiting";
import { PINGS } from "../discovery.ts";
import { replyStatusOf } from "../http/site-error.ts";
import type { Site } from "../site.ts";
import { atMost } from "../waiting.ts";
import { sendDelete } from "./advance.ts";
import { poll } from "./poll.ts";
import type { UpstreamLink } from "./submit.ts";
import { SubmitQueue } from "./submit-queue.ts";
import { upstreamCapabilities } from "./upstream-capabilities.ts";
import { upstreamLogs } from "./upstream-logs.ts";
import { capacityIn } from "./upstream-replies.ts";

/** An interLink API server or plugin. Calls only change the book; a loop brings the site in line with it. */
export class UpstreamSite implements Site {
  readonly capabilities: Capabilities;
  readonly caughtUp: Promise<void>;
  readonly #closing = new AbortController();
  readonly #submits: SubmitQueue;
  readonly #polling: Promise<void>;
  #pollFailure: string | undefined;

  constructor(
    private readonly link: UpstreamLink,
    private readonly log: Logger,
  ) {
    this.capabilities = upstreamCapabilities(link.config.features);
    this.#submits = new SubmitQueue(link, log, this.#closing.signal);
    this.caughtUp = this.#tick();
    this.#polling = this.#keepPolling();
  }

  async create(input: PodInput): Promise<CreateResult> {
    const { book, settings } = this.link;
    const { uid } = input.pod.metadata;
    const isNew = book.get(uid) === undefined;
    const { refusals, warnings } = admit(input.pod, this.capabilities, settings);
    if (isNew && refusals.length > 0) return { outcome: "refused", refusals };
    const record = await book.add({
      uid,
      stage: "held",
      input,
      status: waitingStatus(input.pod, { startedAtMs: Date.now() }),
    });
    if (record === "deleted") return { outcome: "deleted" };
    if (isNew) for (const { field, message } of warnings) book.warn(uid, "UnsupportedField", `${field}: ${message}`);
    this.#submits.add([uid]);
    return { outcome: "accepted" };
  }

  /** Once a pod has been sent, only its deadline can change: no upstream route updates one. */
  async update(input: PodInput): Promise<void> {
    const { uid } = input.pod.metadata;
    const { activeDeadlineSeconds } = input.pod.spec;
    await this.link.book.change(uid, ({ stage, input: old }) => {
      return {
        input:
          stage === "held" ? input : { ...old, pod: { ...old.pod, spec: { ...old.pod.spec, activeDeadlineSeconds } } },
      };
    });
    this.#submits.add([uid]);
  }

  async delete(uid: string, { gracePeriodSeconds }: { readonly gracePeriodSeconds?: number } = {}): Promise<void> {
    const { book } = this.link;
    await book.change(uid, ({ deletion }) => {
      const shortens =
        gracePeriodSeconds !== undefined &&
        gracePeriodSeconds < (deletion?.gracePeriodSeconds ?? Number.POSITIVE_INFINITY);
      return deletion === undefined || shortens ? { deletion: { failure: deletion?.failure, gracePeriodSeconds } } : {};
    });
    if (book.get(uid) === undefined) await book.forget(uid);
    else if (book.get(uid)?.stage === "held") await book.fail(uid, {});
  }

  /** An upstream site keeps an ended pod's files until it is told to delete it. */
  async forget(uid: string): Promise<void> {
    const record = this.link.book.forgettable(uid);
    if (record === undefined) return;
    if (record.stage !== "held") {
      await sendDelete(this.link, record, this.#pollFailure === undefined).catch((error: unknown) => {
        // Plugins fail to delete a pod that they never had, or have deleted already.
        const neverHadIt = record.stage === "sent" && replyStatusOf(error) === 500;
        if (!neverHadIt && !record.deletion?.delivered) throw error;
      });
    }
    await this.link.book.forget(uid);
  }

  async logs(request: LogRequest, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
    return upstreamLogs(this.link.client, this.link.book.require(request.uid), request, signal);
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
    await atMost(5000, this.#submits.idle());
    this.link.client.close();
    await Promise.all([this.#polling, this.#submits.idle()]);
  }

  async #lack(feature: Feature): Promise<never> {
    throw new ProviderError("unsupported", describeGap(this.capabilities, feature));
  }

  async #tick(): Promise<void> {
    // A pod whose create is under way is left alone, so that no delete overtakes it.
    const live = this.link.book
      .all()
      .filter(({ uid, status }) => !isTerminal(status) && !this.#submits.isUnderWay(uid));
    this.#submits.add(live.filter(({ stage }) => stage === "held").map(({ uid }) => uid));
    try {
      await poll(
        this.link,
        live.filter(({ stage }) => stage !== "held"),
      );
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
