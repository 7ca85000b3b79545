import { isDeepStrictEqual } from "node:util";
import type { PodEvent, PodReport, WatchEvent } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";

/** Holds each pod's latest report, and implements `Provider.watch`. */
export class StatusCache {
  readonly #reports = new Map<string, PodReport>();
  readonly #listeners = new Set<{ readonly listen: (change: WatchEvent) => void }>();

  get(uid: string): PodReport | undefined {
    return this.#reports.get(uid);
  }

  watch(listen: (change: WatchEvent) => void): () => void {
    const listener = { listen };
    this.#listeners.add(listener);
    listen({ type: "snapshot", pods: [...this.#reports.values()] });
    return () => this.#listeners.delete(listener);
  }

  /** A report that changes nothing, or that would undo a final phase, is dropped. */
  publish(pod: PodReport): void {
    const known = this.#reports.get(pod.uid);
    if (isDeepStrictEqual(known, pod) || (isTerminal(known?.status) && known?.status.phase !== pod.status.phase))
      return;
    this.#reports.set(pod.uid, pod);
    this.#tell({ type: "status", pod });
  }

  announce(event: PodEvent): void {
    this.#tell({ type: "event", event });
  }

  forget(uid: string): void {
    if (this.#reports.delete(uid)) this.#tell({ type: "forgotten", uid });
  }

  #tell(change: WatchEvent): void {
    for (const listener of [...this.#listeners]) if (this.#listeners.has(listener)) listener.listen(change);
  }
}
