import { jitteredBackoffMs } from "@podferry/system/backoff";
import { timerDelay } from "@podferry/system/waiting";

interface WorkQueueOptions<Item> {
  readonly concurrency: number;
  /** Brings the item up to date from its present state. After a rejection it is called again, with back-off. */
  readonly work: (item: Item) => Promise<void>;
  readonly onError: (item: Item, error: unknown) => void;
  /** While this is false, items wait. Call `resume` when it may have become true. */
  readonly mayWork?: () => boolean;
}

/** First come, first served. An item is never worked on twice at once, and requests that pile up become one. */
export class WorkQueue<Item> {
  private readonly waiting = new Set<Item>();
  /** Kept, because a new iterator would have to skip all that has been deleted. It is never run to its end. */
  private readonly cursor = this.waiting.values();
  private readonly running = new Map<Item, Promise<void>>();
  private readonly addedWhileRunning = new Set<Item>();
  private readonly failures = new Map<Item, number>();
  private readonly timers = new Map<Item, NodeJS.Timeout>();
  private scheduled = false;
  private stopped = false;

  constructor(private readonly options: WorkQueueOptions<Item>) {}

  get depth(): number {
    return this.waiting.size + this.running.size;
  }

  isRunning(item: Item): boolean {
    return this.running.has(item);
  }

  add(item: Item): void {
    if (this.running.has(item)) this.addedWhileRunning.add(item);
    else this.waiting.add(item);
    this.resume();
  }

  /** Replaces the item's timer. Timers are dropped when work on the item begins. */
  addAfter(item: Item, delayMs: number): void {
    clearTimeout(this.timers.get(item));
    this.timers.set(item, setTimeout(() => this.add(item), timerDelay(delayMs)).unref());
  }

  /** Work begins after the caller's synchronous code, so that a batch of changes is seen whole. */
  resume(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    queueMicrotask(() => {
      this.scheduled = false;
      const { concurrency, mayWork = () => true } = this.options;
      while (!this.stopped && this.waiting.size > 0 && this.running.size < concurrency && mayWork()) {
        const item = this.cursor.next().value as Item;
        this.waiting.delete(item);
        this.running.set(
          item,
          Promise.resolve(item).then((next) => this.run(next)),
        );
      }
    });
  }

  /** No more work begins. Resolves when the work that is running has ended. */
  async stop(): Promise<void> {
    this.stopped = true;
    await Promise.all(this.running.values());
    for (const timer of this.timers.values()) clearTimeout(timer);
  }

  private async run(item: Item): Promise<void> {
    clearTimeout(this.timers.get(item));
    this.timers.delete(item);
    try {
      await this.options.work(item);
      this.failures.delete(item);
    } catch (error) {
      const failures = (this.failures.get(item) ?? 0) + 1;
      this.failures.set(item, failures);
      this.addAfter(item, jitteredBackoffMs(failures, error));
      this.options.onError(item, error);
    }
    this.running.delete(item);
    if (this.addedWhileRunning.delete(item)) this.waiting.add(item);
    this.resume();
  }
}
