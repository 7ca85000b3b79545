import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import type { PodReport, WatchEvent } from "@podferry/core";
import { HEARTBEAT_MS, type WatchLine } from "@podferry/interlink/protocol";
import { withTimeLimit } from "@podferry/system/waiting";

/**
 * Every pod's latest report, and the most recent watch events. Each watcher reads those at its own pace, so a slow
 * one costs no memory. One that has fallen too far behind, or that last read from an earlier process, gets a snapshot.
 */
export class PodFeed {
  readonly #reports = new Map<string, PodReport>();
  readonly #ring: WatchEvent[] = [];
  readonly #epoch = randomUUID();
  readonly #changes = new EventEmitter().setMaxListeners(0);
  /** How many watch events there have been. */
  #end = 0;

  constructor(private readonly capacity = 20_000) {}

  get reports(): ReadonlyMap<string, PodReport> {
    return this.#reports;
  }

  take(change: WatchEvent): void {
    if (change.type === "snapshot") {
      this.#reports.clear();
      for (const report of change.pods) this.#reports.set(report.uid, report);
    }
    if (change.type === "status") this.#reports.set(change.pod.uid, change.pod);
    if (change.type === "forgotten") this.#reports.delete(change.uid);
    // A snapshot is only marked: an old one would lack the pods that a watcher has created since.
    this.#ring[this.#end++ % this.capacity] = change.type === "snapshot" ? { type: "snapshot", pods: [] } : change;
    this.#changes.emit("change");
  }

  /** The first line comes at once. A cursor from another process still earns the events that this one has kept. */
  async *follow(after: string | undefined, signal: AbortSignal): AsyncGenerator<WatchLine> {
    let next = after === undefined ? this.#end : 0;
    const [epoch, position] = after?.split(":") ?? [];
    let resumable = epoch === this.#epoch && /^\d+$/.test(position ?? "") && Number(position) <= this.#end;
    if (resumable) {
      next = Number(position);
      yield {};
    }
    while (!signal.aborted) {
      const change = next < this.#end ? this.#ring[next % this.capacity] : undefined;
      if (!resumable || next < this.#end - this.capacity || change?.type === "snapshot") {
        const missedEvents = this.#eventsFrom(next);
        next = this.#end;
        resumable = true;
        yield { cursor: this.#cursor(next), notice: { type: "snapshot", pods: [...this.#reports.values()] } };
        for (const event of missedEvents) yield { notice: event };
      } else if (change !== undefined) {
        yield { cursor: this.#cursor(++next), notice: change };
      } else {
        const changed = withTimeLimit(HEARTBEAT_MS, signal, (limit) =>
          once(this.#changes, "change", { signal: limit }),
        );
        if (!(await changed.catch(() => signal.aborted))) yield {};
      }
    }
  }

  #cursor(position: number): string {
    return `${this.#epoch}:${position}`;
  }

  #eventsFrom(position: number): readonly WatchEvent[] {
    const first = Math.max(position, this.#end - this.capacity);
    const kept = Array.from({ length: this.#end - first }, (_, offset) => this.#ring[(first + offset) % this.capacity]);
    return kept.filter((change) => change?.type === "event");
  }
}
