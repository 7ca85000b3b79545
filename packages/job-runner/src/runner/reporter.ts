import { setTimeout as sleep } from "node:timers/promises";
import { type Logger, messageOf, type PodEvent } from "@podferry/core";
import { errorCode, unlessMissing } from "@podferry/system/files";
import { pause } from "@podferry/system/waiting";
import { FORMAT_VERSION, type JobReport, NOTIFICATION_DIR, OUT_DIR, REPORT_FILE } from "../protocol/job-directory.ts";
import { encodeNote, NOTE_ATTRIBUTE } from "../protocol/note.ts";
import { replaceJson } from "./job-files.ts";
import type { PodDirectory } from "./transport.ts";

const KEPT_EVENTS = 64;
/** Each report costs the shared file system, the agent and podferry some work. The last one does not wait. */
const LEAST_INTERVAL_MS = 100;
const RETRY_MS = 1000;
/** The last report is the only record of how the pod ended, so it is worth holding the job's slot for. */
const LAST_REPORT_PATIENCE_MS = 15 * 60_000;

type Change = Partial<Omit<JobReport, "version" | "uid" | "sequence" | "events" | "eventCount">>;

/** `id` names the directory. */
export async function publishReport({ files, isLive }: PodDirectory, id: string, report: object): Promise<void> {
  await replaceJson(files, `${OUT_DIR}/${REPORT_FILE}`, report);
  // Each query reads the report anyway.
  if (isLive) await unlessMissing(files.write(`../${NOTIFICATION_DIR}/${id}`, Buffer.alloc(0)));
}

/** Publishes the newest report. Changes that come while one is being written share the next. */
export class Reporter {
  #report: JobReport;
  #published = 0;
  #publishing: Promise<void> | undefined;
  readonly #finishing = new AbortController();
  #giveUpMs = Number.POSITIVE_INFINITY;
  #isUnwanted = false;

  constructor(
    private readonly uid: string,
    private readonly dir: PodDirectory,
    private readonly log: Logger,
  ) {
    this.#report = {
      version: FORMAT_VERSION,
      uid,
      sequence: 0,
      revision: 0,
      status: {},
      events: [],
      eventCount: 0,
      relay: [],
    };
  }

  get status(): JobReport["status"] {
    return this.#report.status;
  }

  get revision(): number {
    return this.#report.revision;
  }

  change(change: Change): void {
    // podferry may remove the directory as soon as it has read the final report.
    if (this.#finishing.signal.aborted) return;
    this.#report = { ...this.#report, ...change, sequence: this.#report.sequence + 1 };
    if (this.#report.status.phase !== undefined) this.#publishing ??= this.#publishAll();
  }

  /** From now on a directory that is missing is not waited for. */
  jobIsEnding(): void {
    this.#isUnwanted = true;
  }

  addEvent(event: PodEvent): void {
    const { events, eventCount } = this.#report;
    this.#report = { ...this.#report, events: [...events, event].slice(-KEPT_EVENTS), eventCount: eventCount + 1 };
    this.change({});
  }

  async finish(change: Change): Promise<void> {
    this.#giveUpMs = Date.now() + LAST_REPORT_PATIENCE_MS;
    this.change(change);
    this.#finishing.abort();
    await this.#publishing;
  }

  async #publishAll(): Promise<void> {
    await sleep(0);
    for (let failures = 0; this.#published < this.#report.sequence && Date.now() < this.#giveUpMs; ) {
      const report = this.#report;
      try {
        await this.#publish(report);
        this.#published = report.sequence;
        await pause(LEAST_INTERVAL_MS, this.#finishing.signal);
      } catch (error) {
        if (failures++ === 0) this.log.warn({ error: messageOf(error) }, "cannot publish the pod's status");
        // podferry restores a directory that was purged. It cancels the job of one that it has removed itself.
        if (errorCode(error) === "ENOENT" && this.#isUnwanted) break;
        await sleep(RETRY_MS);
      }
    }
    this.#publishing = undefined;
  }

  async #publish(report: JobReport): Promise<void> {
    const { notes } = this.dir;
    await publishReport(this.dir, this.uid, report);
    const note = notes && encodeNote(report);
    if (note === undefined) return;
    // A site may forbid changes to the job ad. The file still travels back.
    await notes?.setAttribute(NOTE_ATTRIBUTE, note).catch((error) => {
      this.log.debug({ error: messageOf(error) }, "cannot set the job attribute");
    });
  }
}
