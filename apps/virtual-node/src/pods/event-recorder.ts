import { type Logger, messageOf, type Pod, type PodEvent } from "@podferry/core";
import { timestamp } from "@podferry/core/text";
import { jitteredBackoffMs } from "@podferry/system/backoff";
import { pause } from "@podferry/system/waiting";
import { ApiError, hasStatus, ignoring } from "../api/api-error.ts";
import type { ApiClient } from "../api/client.ts";
import { pathIn } from "../api/paths.ts";

const MAX_PENDING = 1000;
const MAX_REMEMBERED = 4096;
const MAX_MESSAGE_LENGTH = 1024;
const WRITE_INTERVAL_MS = 20;
/** Events wait for a lull in the work on pods, but only so long. */
const LULL_MS = 100;
const MAX_YIELD_MS = 3000;
/** As with a kubelet, an event that keeps recurring is written this often once its burst is spent. */
const BURST = 25;
const RECURRING_INTERVAL_MS = 300_000;

interface Series {
  readonly name: string;
  readonly pod: { readonly namespace: string; readonly name: string; readonly uid: string };
  readonly first: PodEvent;
  lastAtMs: number;
  count: number;
  writes: number;
  writtenAtMs: number;
}

interface EventRecorderOptions {
  readonly api: ApiClient;
  readonly nodeName: string;
  /** When work on pods, which matters more, was last under way. */
  readonly lastBusyMs: () => number;
  readonly onDropped: () => void;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

/** Writes events one at a time, counts repeats into one Event, and drops what it cannot keep up with. */
export class EventRecorder {
  private readonly remembered = new Map<string, Series>();
  private readonly pending = new Set<Series>();
  private serial = 0;
  private draining = false;

  constructor(private readonly options: EventRecorderOptions) {}

  record({ metadata: { namespace, name, uid } }: Pod, event: PodEvent): void {
    const key = JSON.stringify([uid, event.fieldPath, event.type, event.reason, event.message]);
    const series = this.remembered.get(key) ?? {
      name: `${name.slice(0, 230).replace(/[-.]+$/, "")}.${this.nextSerial()}`,
      pod: { namespace, name, uid },
      first: event,
      ...{ lastAtMs: 0, count: 0, writes: 0, writtenAtMs: 0 },
    };
    series.count++;
    series.lastAtMs = event.atMs;
    this.remembered.delete(key);
    this.remembered.set(key, series);
    if (this.remembered.size > MAX_REMEMBERED) this.remembered.delete(this.remembered.keys().next().value as string);
    if (series.writes >= BURST && Date.now() - series.writtenAtMs < RECURRING_INTERVAL_MS) return;
    // Warnings have room of their own, so that a flood of routine events does not push them out.
    if (this.pending.size >= MAX_PENDING * (event.type === "Warning" ? 2 : 1)) this.options.onDropped();
    else this.pending.add(series);
    if (!this.draining) void this.drain();
  }

  /** Rising, since kubectl shows events of the same second in the order of their names. */
  private nextSerial(): string {
    this.serial = Math.max(this.serial + 1, Date.now() * 1000);
    return this.serial.toString(16);
  }

  private async drain(): Promise<void> {
    const { lastBusyMs, onDropped, log, signal } = this.options;
    this.draining = true;
    let failures = 0;
    for (const series of this.pending) {
      while (Date.now() - lastBusyMs() < LULL_MS && Date.now() - series.lastAtMs < MAX_YIELD_MS && !signal.aborted) {
        await pause(LULL_MS, signal);
      }
      if (signal.aborted) break;
      this.pending.delete(series);
      try {
        await this.write(series);
        failures = 0;
        await pause(WRITE_INTERVAL_MS, signal);
      } catch (error) {
        log.debug({ error: messageOf(error) }, "cannot write an event");
        if (error instanceof ApiError && error.status < 500 && !hasStatus(error, 401, 429)) {
          onDropped();
        } else {
          this.pending.add(series);
          await pause(jitteredBackoffMs(++failures, error), signal);
        }
      }
    }
    this.draining = false;
  }

  private async write(series: Series): Promise<void> {
    const { api, nodeName } = this.options;
    const { name, pod, first } = series;
    const latest = { count: series.count, lastTimestamp: timestamp(series.lastAtMs) };
    const path = pathIn(pod.namespace, "events");
    // An Event expires after an hour, so one that we wrote may have to be made again.
    const patched = series.writes > 0 && (await api.patch(`${path}/${name}`, "merge", latest).catch(ignoring(404)));
    if (!patched) {
      const event = {
        metadata: { name },
        involvedObject: { apiVersion: "v1", kind: "Pod", ...pod, fieldPath: first.fieldPath },
        type: first.type,
        reason: first.reason,
        message: first.message.slice(0, MAX_MESSAGE_LENGTH),
        source: { component: "podferry", host: nodeName },
        reportingComponent: "podferry",
        reportingInstance: nodeName,
        firstTimestamp: timestamp(first.atMs),
        ...latest,
      };
      await api.post(path, event).catch(ignoring(409));
    }
    series.writes++;
    series.writtenAtMs = Date.now();
  }
}
