import type { PodEvent } from "../contracts/index.ts";
import type { EngineEvent, Snapshot } from "../engine/lifecycle/events.ts";
import type { PodStorage } from "./host.ts";

const MAX_HELD_EVENTS = 200;
const RETRY_MS = 1000;

interface JournalCallbacks {
  /** The state after everything that has been added so far. */
  readonly snapshot: () => Snapshot;
  /** Called once the journal holds that state, so a crash cannot take back what was published. */
  readonly publish: (snapshot: Snapshot, events: readonly PodEvent[]) => void;
  readonly failed: (error: unknown) => void;
}

function mustBeDurable(event: EngineEvent): boolean {
  return (
    event.type === "launching" ||
    event.type === "finished" ||
    (event.type === "terminationBegan" && (event.cause === "deleted" || event.cause === "evicted"))
  );
}

/** Writes one pod's events in batches, and keeps trying while the disk is full. */
export class JournalWriter {
  #unwritten: EngineEvent[] = [];
  #held: PodEvent[] = [];
  #last: Promise<void> = Promise.resolve();
  #next: Promise<void> | undefined;
  #retry: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(
    private readonly uid: string,
    private readonly store: PodStorage,
    private readonly callbacks: JournalCallbacks,
  ) {}

  add(event: EngineEvent): void {
    this.#unwritten.push(event);
    this.#schedule();
  }

  /** A Kubernetes event is not stored, but waits its turn so that events stay in order. */
  hold(event: PodEvent): void {
    if (this.#held.length < MAX_HELD_EVENTS) this.#held.push(event);
    this.#schedule();
  }

  /** Resolves when all that was added is written, and rejects if that write fails. */
  stored(): Promise<void> {
    return this.#next ?? this.#last;
  }

  async close(): Promise<void> {
    if (this.#retry) this.#tryAgain();
    await this.stored().catch(() => {});
    this.#closed = true;
    clearTimeout(this.#retry);
  }

  #tryAgain(): void {
    clearTimeout(this.#retry);
    this.#retry = undefined;
    this.#schedule();
  }

  /** After a failure only the timer writes again, however often callers ask. */
  #schedule(): void {
    if (this.#next || this.#retry || this.#closed) return;
    const turn = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));
    this.#next = this.#last.then(turn, turn).then(() => this.#write());
    this.#next.catch(this.callbacks.failed);
  }

  async #write(): Promise<void> {
    const [batch, events, snapshot] = [this.#unwritten, this.#held, this.callbacks.snapshot()];
    clearTimeout(this.#retry);
    this.#last = this.#next ?? this.#last;
    this.#next = this.#retry = undefined;
    this.#unwritten = [];
    this.#held = [];
    try {
      await this.store.append(this.uid, batch, { snapshot, sync: batch.some(mustBeDurable) });
    } catch (error) {
      this.#held = [...events, ...this.#held].slice(0, MAX_HELD_EVENTS);
      this.#retry = setTimeout(() => this.#tryAgain(), RETRY_MS);
      throw error;
    }
    this.callbacks.publish(snapshot, events);
  }
}
