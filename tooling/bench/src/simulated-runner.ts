import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { PodEvent } from "@podferry/core";
import { statusFromContainers } from "@podferry/core/status";
import { timestamp } from "@podferry/core/text";
import {
  DESIRED_FILE,
  FORMAT_VERSION,
  type JobReport,
  NOTIFICATION_DIR,
  OUT_DIR,
  parseDesired,
  REPORT_FILE,
  RUN_CLAIM_FILE,
} from "@podferry/job-runner/protocol";

/** Does to a pod's directory what its runner would, and runs nothing. Its first report takes the run claim. */
export class SimulatedRunner {
  #sequence = 0;
  readonly #events: PodEvent[] = [];

  constructor(
    private readonly jobsDir: string,
    readonly uid: string,
  ) {}

  /** Reports that the container has started once more, and returns its restart count. */
  start(): number {
    const { jobsDir, uid } = this;
    const restartCount = this.#sequence++;
    if (restartCount === 0) writeFileSync(join(jobsDir, uid, RUN_CLAIM_FILE), "", { flag: "wx" });
    const { input, revision } = parseDesired(readFileSync(join(jobsDir, uid, DESIRED_FILE), "utf8"));
    const atMs = Date.now();
    const containers = input.pod.spec.containers.map(({ name, image = "" }) => ({
      ...{ name, image, imageID: `${image}@sha256:${"0".repeat(64)}`, restartCount, ready: true, started: true },
      containerID: `local://${uid}-${name}-${restartCount}`,
      state: { running: { startedAt: timestamp(atMs) } },
    }));
    this.#events.push({ uid, atMs, type: "Normal", reason: "Started", message: "Started container app" });
    const report: JobReport = {
      ...{ version: FORMAT_VERSION, uid, revision, sequence: this.#sequence },
      status: statusFromContainers(input.pod, containers, undefined, atMs),
      events: this.#events,
      eventCount: this.#events.length,
      relay: [process.execPath, join(jobsDir, "../../bin/job-runner.cjs"), "relay", `/tmp/podferry-${uid}/socket`],
    };
    const path = join(jobsDir, uid, OUT_DIR, REPORT_FILE);
    writeFileSync(`${path}.new`, JSON.stringify(report));
    renameSync(`${path}.new`, path);
    writeFileSync(join(jobsDir, NOTIFICATION_DIR, uid), "");
    return restartCount;
  }
}
