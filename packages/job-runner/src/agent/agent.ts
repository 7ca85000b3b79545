import { mkdir, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { serveLog } from "@podferry/logs/remote-log";
import { unlessMissing } from "@podferry/system/files";
import { encodeJsonFrame } from "@podferry/transport/frames";
import { Link, type Operations } from "@podferry/transport/link";
import type { AgentApi } from "../protocol/apis.ts";
import { OUT_DIR, REPORT_FILE } from "../protocol/job-directory.ts";
import { checkRegularly } from "../wakeups.ts";
import { holdImages, inspectImage } from "./images.ts";
import { JobDirectories } from "./job-directories.ts";
import { pipeCommand } from "./pipe.ts";
import { submitOnce } from "./submit.ts";

const BELL_POLL_MS = 200;

async function watchReports(jobs: JobDirectories, channel: Duplex): Promise<void> {
  const makeBellDir = (): Promise<unknown> => mkdir(jobs.bellDir, { recursive: true, mode: 0o700 });
  const answerBells = async (): Promise<void> => {
    if (channel.writableNeedDrain) return;
    const uids = await unlessMissing(readdir(jobs.bellDir));
    if (uids === undefined) await makeBellDir();
    for (const uid of uids ?? []) {
      // The bell goes first, so that a report written meanwhile rings again.
      await rm(join(jobs.bellDir, uid), { force: true });
      for (const file of await jobs.readOutputs([uid], REPORT_FILE)) channel.write(encodeJsonFrame(0, 0, file));
    }
  };
  await makeBellDir();
  channel.once("close", checkRegularly(answerBells, { intervalMs: BELL_POLL_MS, dir: jobs.bellDir }));
}

function operationsOn(jobs: JobDirectories): Operations<AgentApi> {
  return {
    watch: (_, channel) => watchReports(jobs, channel),
    list: () => jobs.list(),
    reports: (uids) => jobs.readOutputs(uids, REPORT_FILE),
    usage: (uids) => jobs.readUsage(uids),
    inspectImage,
    holdImages: async (request) => holdImages(request, await jobs.imageHolder(request.uid)),
    async submit(request) {
      await jobs.create(request.uid);
      await jobs.desire(request);
      return submitOnce(jobs.pathOf(request.uid), request);
    },
    desire: (file) => jobs.desire(file),
    revoke: (uid) => jobs.revoke(uid),
    tail: ({ uid, file }) => jobs.tail(uid, file),
    removeSecrets: (uid) => jobs.removeSecrets(uid),
    remove: (uid) => jobs.remove(uid),
    logs: (address, channel) =>
      serveLog(jobs.pathOf(address.uid, OUT_DIR), address, channel, () => jobs.hasEnded(address.uid)),
    pipe: pipeCommand,
  };
}

/** Serves podferry on the submit host, for as long as the connection lasts. It holds no state. */
export function runAgent(root: string): void {
  const jobs = new JobDirectories(root);
  new Link<AgentApi>(process.stdin, process.stdout, operationsOn(jobs));
  const leave = (): never => {
    jobs.removeRootIfUnused();
    process.exit(0);
  };
  process.stdin.on("close", leave).on("end", leave);
  process.stdout.on("error", leave);
}
