import { mkdir, readdir, unlink } from "node:fs/promises";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { serveLog } from "@podferry/logs/remote-log";
import { unlessMissing } from "@podferry/system/files";
import { encodeJsonFrame } from "@podferry/transport/frames";
import { Link, type Operations } from "@podferry/transport/link";
import { onSilence } from "@podferry/transport/silence";
import { checkRegularly } from "../check-regularly.ts";
import { type AgentApi, MISSED_PINGS } from "../protocol/apis.ts";
import { OUT_DIR, REPORT_FILE } from "../protocol/job-directory.ts";
import { holdImages, inspectImage } from "./images.ts";
import { JobDirectories } from "./job-directories.ts";
import { missingAmong } from "./listing.ts";
import { pipeCommand } from "./pipe.ts";
import { latestAttempt, readSubmit, submitOnce } from "./submit.ts";

const NOTIFICATION_POLL_MS = 200;
/** One takes several round trips to the file server, so singly they would not keep up with a hundred a second. */
const NOTIFICATIONS_AT_ONCE = 64;

async function watchReports(jobs: JobDirectories, channel: Duplex): Promise<void> {
  const makeDir = (): Promise<unknown> => mkdir(jobs.notificationDir, { recursive: true, mode: 0o700 });
  const pass = async (uid: string): Promise<void> => {
    // Removed first, so that a report written meanwhile leaves another.
    await unlessMissing(unlink(join(jobs.notificationDir, uid)));
    for (const file of await jobs.readOutputs([uid], REPORT_FILE)) channel.write(encodeJsonFrame(0, 0, file));
  };
  const readNotified = async (): Promise<void> => {
    if (channel.writableNeedDrain) return;
    const uids = await unlessMissing(readdir(jobs.notificationDir));
    if (uids === undefined) await makeDir();
    while (uids?.length) await Promise.all(uids.splice(0, NOTIFICATIONS_AT_ONCE).map(pass));
  };
  await makeDir();
  channel.once("close", checkRegularly(readNotified, { intervalMs: NOTIFICATION_POLL_MS, dir: jobs.notificationDir }));
}

function operationsOn(jobs: JobDirectories): Operations<AgentApi> {
  return {
    watch: (_, channel) => watchReports(jobs, channel),
    ping: () => {},
    missing: missingAmong,
    list: () => jobs.list(),
    reports: (requests) => jobs.readReports(requests),
    usage: (uids) => jobs.readUsage(uids),
    inspectImage,
    holdImages: async (request) => holdImages(request, await jobs.imageHolder(request.uid)),
    async submit(request) {
      await jobs.fill(request);
      return submitOnce(jobs.pathOf(request.id), request);
    },
    readSubmit: ({ id, attempt }) => readSubmit(jobs.pathOf(id), attempt),
    hasAttempt: async (id) => (await latestAttempt(jobs.pathOf(id))) > 0,
    allocationOf: (uid) => jobs.allocationOf(uid),
    enqueue: (pod) => jobs.fill({ id: pod.uid, pods: [pod], programs: [] }),
    offer: (request) => jobs.offer(request),
    claims: (uids) => jobs.claims(uids),
    restore: (request) => jobs.restore(request),
    desire: (file) => jobs.desire(file),
    revoke: (uid) => jobs.revoke(uid),
    tail: ({ id, file }) => jobs.tail(id, file),
    removeSecrets: (uid) => jobs.removeSecrets(uid),
    remove: (uid) => jobs.remove(uid),
    logs: (address, channel) =>
      serveLog(jobs.pathOf(address.uid, OUT_DIR), address, channel, () => jobs.hasEnded(address.uid)),
    pipe: pipeCommand,
  };
}

/** Serves podferry on the submit host, for as long as the connection lasts. It holds no state. */
export function runAgent(root: string, pingIntervalMs: number): void {
  const jobs = new JobDirectories(root);
  new Link<AgentApi>(process.stdin, process.stdout, operationsOn(jobs));
  const leave = (): never => {
    jobs.removeRootIfUnused();
    process.exit(0);
  };
  process.stdin.on("close", leave).on("end", leave);
  process.stdout.on("error", leave);
  onSilence(process.stdin, pingIntervalMs, MISSED_PINGS, leave);
}
