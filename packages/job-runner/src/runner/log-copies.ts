import type { ContainerRuntime, InstanceRef, Logger } from "@podferry/core";
import { messageOf } from "@podferry/core";
import { encodeLogChunk, logFileName } from "@podferry/logs/framed-log";
import { atMost, pause, untilAborted } from "@podferry/system/waiting";
import { OUT_DIR } from "../protocol/job-directory.ts";
import type { JobFiles } from "./job-files.ts";

const SEGMENT_BYTES = 2 ** 20;
/** As much as a kubelet keeps. */
const KEPT_SEGMENTS = 50;
const RETRY_MS = 1000;
/** How long an ended pod keeps its job for logs that cannot be written, and how long once it has been told to go. */
const PATIENCE_MS = 15 * 60_000;
const HURRIED_PATIENCE_MS = 3000;

/** The runtime's own log, on the compute node's disk, holds what cannot be written yet. */
class LogCopy {
  readonly done: Promise<void>;
  readonly #abandoning = new AbortController();
  #failure = new AbortController();
  #segment = 0;
  #segmentBytes = 0;
  #pending: Buffer[] = [];
  #pendingBytes = 0;
  #flushing: Promise<void> | undefined;
  #hasComplained = false;

  constructor(
    runtime: ContainerRuntime,
    private readonly ref: InstanceRef,
    private readonly files: JobFiles,
    private readonly log: Logger,
  ) {
    this.done = this.#copy(runtime).catch((error) => this.#complain(error));
  }

  /** A full quota must not stall the pod. */
  async doneOrStuck(): Promise<void> {
    await untilAborted(this.done, this.#failure.signal).catch(() => {});
  }

  async abandon(): Promise<void> {
    this.#abandoning.abort();
    await this.done;
  }

  async remove(): Promise<void> {
    await this.abandon();
    for (let segment = Math.max(0, this.#segment - KEPT_SEGMENTS); segment <= this.#segment; segment++) {
      await this.files.remove(this.#nameOf(segment));
    }
    await this.files.remove(this.#nameOf("end"));
  }

  #nameOf(part: number | "end"): string {
    return `${OUT_DIR}/${logFileName(this.ref, part)}`;
  }

  async #copy(runtime: ContainerRuntime): Promise<void> {
    for await (const chunk of runtime.logs(this.ref, { follow: true }, this.#abandoning.signal)) {
      const frame = encodeLogChunk(chunk);
      this.#pending.push(frame);
      this.#pendingBytes += frame.length;
      this.#flushing ??= this.#flush();
      if (this.#pendingBytes >= SEGMENT_BYTES / 4) await this.#flushing;
    }
    await this.#flushing;
    await this.#insist(() => this.files.write(this.#nameOf("end"), Buffer.alloc(0)));
  }

  async #flush(): Promise<void> {
    while (this.#pending.length > 0) {
      const batch = Buffer.concat(this.#pending.splice(0));
      this.#pendingBytes = 0;
      await this.#insist(() => this.#append(batch));
    }
    this.#flushing = undefined;
  }

  async #insist(write: () => Promise<void>): Promise<void> {
    for (const { signal } = this.#abandoning; !signal.aborted; await pause(RETRY_MS, signal)) {
      try {
        await write();
        if (this.#failure.signal.aborted) this.#failure = new AbortController();
        return;
      } catch (error) {
        this.#failure.abort();
        this.#complain(error);
      }
    }
  }

  async #append(batch: Buffer): Promise<void> {
    // A segment that a purge has taken is not continued: those who follow it would lose their place.
    while (
      this.#segmentBytes >= SEGMENT_BYTES ||
      !(await this.files.append(this.#nameOf(this.#segment), batch, this.#segmentBytes))
    ) {
      if (this.#segment + 1 >= KEPT_SEGMENTS) await this.files.remove(this.#nameOf(this.#segment + 1 - KEPT_SEGMENTS));
      this.#segment++;
      this.#segmentBytes = 0;
    }
    this.#segmentBytes += batch.length;
  }

  #complain(error: unknown): void {
    if (!this.#hasComplained) this.log.warn({ ...this.ref, error: messageOf(error) }, "cannot copy a log");
    this.#hasComplained = true;
  }
}

/** The copies of one pod's output in its directory. */
export class PodLogs {
  readonly #copies = new Map<string, LogCopy>();
  readonly #hurrying = new AbortController();

  constructor(
    private readonly files: JobFiles,
    private readonly log: Logger,
  ) {}

  copy(runtime: ContainerRuntime, ref: InstanceRef): LogCopy {
    const copy = this.#copies.get(logFileName(ref, "end")) ?? new LogCopy(runtime, ref, this.files, this.log);
    this.#copies.set(logFileName(ref, "end"), copy);
    return copy;
  }

  async remove(ref: InstanceRef): Promise<void> {
    await this.#copies.get(logFileName(ref, "end"))?.remove();
    this.#copies.delete(logFileName(ref, "end"));
  }

  /** The final status matters more than the logs, if the job has little time left. */
  hurry(): void {
    this.#hurrying.abort();
  }

  /** Waits for what could not be written yet. */
  async finish(): Promise<void> {
    const copies = [...this.#copies.values()];
    const done = Promise.all(copies.map((copy) => copy.done));
    await atMost(PATIENCE_MS, untilAborted(done, this.#hurrying.signal)).catch(() => atMost(HURRIED_PATIENCE_MS, done));
    for (const copy of copies) void copy.abandon();
  }
}

type Overrides = Pick<ContainerRuntime, "start" | "wait" | "removeInstance">;

/** Copies each instance's output to its pod's directory. An exit is reported once its log is there, or cannot be yet. */
export function copyingLogs(runtime: ContainerRuntime, logsOf: (podUid: string) => PodLogs): Overrides {
  return {
    async start(spec) {
      const result = await runtime.start(spec);
      if (result.outcome !== "not-created") logsOf(spec.ref.podUid).copy(runtime, spec.ref);
      return result;
    },
    async wait(ref, signal) {
      const exit = await runtime.wait(ref, signal);
      await logsOf(ref.podUid).copy(runtime, ref).doneOrStuck();
      return exit;
    },
    async removeInstance(ref) {
      await logsOf(ref.podUid).remove(ref);
      await runtime.removeInstance(ref);
    },
  };
}
