import { backoffMs } from "@podferry/system/backoff";
import { pause } from "@podferry/system/waiting";
import { type Action, actionKey } from "../engine/lifecycle/actions.ts";
import type { Fact } from "../engine/lifecycle/events.ts";

const RETRY = { initialMs: 100, maxMs: 5000 };

interface TaskCallbacks {
  readonly perform: (action: Action, signal: AbortSignal) => Promise<Fact>;
  /** With no fact, the action failed and may be decided again. */
  readonly ended: (fact: Fact | undefined) => void;
  readonly failed: (action: Action, error: unknown, failures: number) => void;
}

/** Keeps what is under way equal to what the engine wants. */
export class Tasks {
  readonly #running = new Map<string, AbortController>();
  readonly #failures = new Map<string, number>();
  /** Cancelled tasks stay here until they have let go. */
  readonly #unsettled = new Set<Promise<void>>();

  constructor(private readonly callbacks: TaskCallbacks) {}

  match(actions: readonly Action[]): void {
    const wanted = new Map(actions.map((action) => [actionKey(action), action]));
    for (const key of this.#failures.keys()) if (!wanted.has(key)) this.#failures.delete(key);
    for (const [key, controller] of this.#running) {
      if (wanted.delete(key)) continue;
      this.#running.delete(key);
      controller.abort();
    }
    for (const [key, action] of wanted) {
      const controller = new AbortController();
      this.#running.set(key, controller);
      // A sandbox that was still being made when the pod was deleted must exist before it can be released.
      const turn = action.type === "release" ? this.settled() : Promise.resolve();
      const task = turn
        .then(() => this.#run(key, action, controller.signal))
        .finally(() => this.#unsettled.delete(task));
      this.#unsettled.add(task);
    }
  }

  async settled(): Promise<void> {
    await Promise.all(this.#unsettled);
  }

  async #run(key: string, action: Action, signal: AbortSignal): Promise<void> {
    let fact: Fact | undefined;
    try {
      signal.throwIfAborted();
      fact = await this.callbacks.perform(action, signal);
    } catch (error) {
      if (signal.aborted) return;
      const failures = (this.#failures.get(key) ?? 0) + 1;
      this.#failures.set(key, failures);
      this.callbacks.failed(action, error, failures);
      await pause(backoffMs(failures, RETRY), signal);
    }
    if (signal.aborted) return;
    this.#running.delete(key);
    this.callbacks.ended(fact);
  }
}
