import type { ContainerRuntime, InstanceRef, Logger } from "@podferry/core";
import { messageOf } from "@podferry/core";
import { encodeLogChunk, logFileName } from "@podferry/logs/framed-log";
import { OUT_DIR } from "../protocol/job-directory.ts";
import type { JobFiles } from "./job-files.ts";

const SEGMENT_BYTES = 2 ** 20;
/** As much as a kubelet keeps. */
const KEPT_SEGMENTS = 50;

class LogCopy {
  readonly done: Promise<void>;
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

  async remove(): Promise<void> {
    await this.done;
    for (let segment = Math.max(0, this.#segment - KEPT_SEGMENTS); segment <= this.#segment; segment++) {
      await this.files.remove(this.#nameOf(segment));
    }
    await this.files.remove(this.#nameOf("end"));
  }

  #nameOf(part: number | "end"): string {
    return `${OUT_DIR}/${logFileName(this.ref, part)}`;
  }

  async #copy(runtime: ContainerRuntime): Promise<void> {
    for await (const chunk of runtime.logs(this.ref, { follow: true }, new AbortController().signal)) {
      const frame = encodeLogChunk(chunk);
      this.#pending.push(frame);
      this.#pendingBytes += frame.length;
      this.#flushing ??= this.#flush();
      if (this.#pendingBytes >= SEGMENT_BYTES / 4) await this.#flushing;
    }
    await this.#flushing;
    await this.files.write(this.#nameOf("end"), Buffer.alloc(0), "replace");
  }

  async #flush(): Promise<void> {
    while (this.#pending.length > 0) {
      const batch = Buffer.concat(this.#pending.splice(0));
      this.#pendingBytes = 0;
      try {
        await this.#append(batch);
      } catch (error) {
        // A full quota must not stall the pod, so this output is lost. The segment may end in half a frame.
        this.#segmentBytes = SEGMENT_BYTES;
        this.#complain(error);
      }
    }
    this.#flushing = undefined;
  }

  async #append(batch: Buffer): Promise<void> {
    if (this.#segmentBytes >= SEGMENT_BYTES) {
      this.#segment++;
      this.#segmentBytes = 0;
      if (this.#segment >= KEPT_SEGMENTS) await this.files.remove(this.#nameOf(this.#segment - KEPT_SEGMENTS));
    }
    await this.files.write(this.#nameOf(this.#segment), batch, "append");
    this.#segmentBytes += batch.length;
  }

  #complain(error: unknown): void {
    if (!this.#hasComplained) this.log.warn({ ...this.ref, error: messageOf(error) }, "part of a log was lost");
    this.#hasComplained = true;
  }
}

type Overrides = Pick<ContainerRuntime, "start" | "wait" | "removeInstance">;

/** Copies each instance's output to its pod's directory. An exit is reported only once its log has arrived there. */
export function copyingLogs(runtime: ContainerRuntime, filesOf: (podUid: string) => JobFiles, log: Logger): Overrides {
  const copies = new Map<string, LogCopy>();
  const keyOf = (ref: InstanceRef): string => `${ref.podUid}/${logFileName(ref, "end")}`;
  const copyOf = (ref: InstanceRef): LogCopy => {
    const copy = copies.get(keyOf(ref)) ?? new LogCopy(runtime, ref, filesOf(ref.podUid), log);
    copies.set(keyOf(ref), copy);
    return copy;
  };
  return {
    async start(spec) {
      const result = await runtime.start(spec);
      if (result.outcome !== "not-created") copyOf(spec.ref);
      return result;
    },
    async wait(ref, signal) {
      const exit = await runtime.wait(ref, signal);
      await copyOf(ref).done;
      return exit;
    },
    async removeInstance(ref) {
      await copies.get(keyOf(ref))?.remove();
      copies.delete(keyOf(ref));
      await runtime.removeInstance(ref);
    },
  };
}
