import { setTimeout as sleep } from "node:timers/promises";
import { type ContainerStatus, messageOf, type Pod, type Provider } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import { prefixLines } from "./prefix-lines.ts";
import { containerStatuses } from "./table.ts";
import { note } from "./terminal.ts";

const RETRY_MS = 500;
const KEPT_INSTANCES = 2;

interface Follower {
  readonly container: string;
  readonly attempt: number;
  readonly done: Promise<void>;
}

function instanceCount({ state, lastState, restartCount }: ContainerStatus): number {
  const instance = state?.running ?? state?.terminated ?? lastState?.terminated;
  const neverRan = state?.terminated?.reason === "ContainerStatusUnknown" && !state.terminated.containerID;
  if (instance === undefined) return 0;
  return neverRan ? restartCount : restartCount + 1;
}

/** Copies the output of every instance of every container, once and in order, as `[container] line`. */
export class ContainerLogs {
  readonly #followers = new Set<Follower>();
  readonly #followedCounts = new Map<string, number>();
  #statuses = new Map<string, ContainerStatus>();
  #podHasEnded = false;

  constructor(
    private readonly provider: Pick<Provider, "logs">,
    private readonly write: (lines: Buffer) => Promise<void>,
    private readonly signal: AbortSignal,
    private readonly podPrefix = "",
  ) {}

  changed(pod: Pod): void {
    this.#statuses = new Map(containerStatuses(pod).map((status) => [status.name, status]));
    this.#podHasEnded = isTerminal(pod.status);
    for (const [container, status] of this.#statuses) {
      for (let attempt = this.#followedCounts.get(container) ?? 0; attempt < instanceCount(status); attempt++) {
        this.#followedCounts.set(container, attempt + 1);
        this.#follow(pod.metadata.uid, container, attempt);
      }
    }
  }

  async drained(): Promise<void> {
    await Promise.all([...this.#followers].map(({ done }) => done));
  }

  #follow(uid: string, container: string, attempt: number): void {
    // What has ended is printed first, so that an init container's lines come before its successor's.
    const earlier = [...this.#followers].filter((follower) => {
      const status = this.#statuses.get(follower.container);
      return status?.restartCount !== follower.attempt || status.state?.running === undefined;
    });
    const turn = Promise.all(earlier.map(({ done }) => done));
    const copy = async (): Promise<void> => {
      for await (const lines of prefixLines(`[${this.podPrefix}${container}] `, this.#read(uid, container, attempt))) {
        await turn;
        await this.write(lines);
      }
      this.#followers.delete(follower);
    };
    const follower = { container, attempt, done: copy() };
    this.#followers.add(follower);
  }

  /** A stream that breaks, as when SSH drops, is read again, less what has already been printed. */
  async *#read(uid: string, container: string, attempt: number): AsyncGenerator<Uint8Array> {
    let delivered = 0;
    while (!this.signal.aborted) {
      const newest = this.#statuses.get(container)?.restartCount ?? 0;
      const isLastTry = this.#podHasEnded || attempt <= newest - KEPT_INSTANCES;
      try {
        let offset = 0;
        for await (const chunk of await this.provider.logs({ uid, container, attempt, follow: true }, this.signal)) {
          if (offset + chunk.length > delivered) yield chunk.subarray(Math.max(0, delivered - offset));
          offset += chunk.length;
          delivered = Math.max(delivered, offset);
        }
        return;
      } catch (error) {
        if (isLastTry) return note(`some output of container ${container} could not be read: ${messageOf(error)}`);
        await sleep(RETRY_MS);
      }
    }
  }
}
