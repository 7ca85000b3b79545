import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openPodStore, StatusCache } from "@podferry/provider-kit";
import { KeyedQueue } from "@podferry/system/keyed-queue";
import { expect, onTestFinished, test } from "vitest";
import { JobFollower } from "./job-follower.ts";
import { JobStarter } from "./job-starter.ts";
import { PodRecord } from "./pod-record.ts";

const pod = {
  metadata: { name: "pod", namespace: "default", uid: "uid" },
  spec: { restartPolicy: "Never", containers: [{ name: "app", image: "busybox" }] },
};
const RUNNING = { version: 1, sequence: 1, revision: 1, eventCount: 0, events: [], status: { phase: "Running" } };

/** A pod whose submit got no answer, and whose job three queries have missed. A runner holds its run claim. */
async function unansweredSubmit() {
  const dir = await mkdtemp(join(tmpdir(), "follower-"));
  onTestFinished(() => rm(dir, { recursive: true }));
  const ledger = { store: await openPodStore(dir), board: new StatusCache(), writes: new KeyedQueue() };
  const facts = { namespace: "default", name: "pod", startedAtMs: Date.now(), revision: 1, submitBegan: true };
  await ledger.store.create("uid", { pod }, [facts]);
  const record = new PodRecord(ledger, "uid", [facts], pod);
  const link = { call: async (operation) => ({ reports: [], revoke: false, tail: "" })[operation] };
  const site = {
    route: "shared",
    config: { submitTimeoutSeconds: 300 },
    scheduler: {},
    gate: { hold() {} },
    agent: { link: async () => link },
    launcher: async () => "plain",
  };
  const starter = Object.assign(new JobStarter(site, record, () => {}), {
    unanswered: { atMs: Date.now(), message: "timed out" },
    sentRevision: 1,
  });
  const follower = new JobFollower(site, record, starter);
  const query = async (...results) => {
    for (const job of results) {
      follower.observe(job);
      await follower.step();
    }
  };
  await query(undefined, undefined, undefined);
  return { record, follower, query };
}

test("a late job that reports before a query has seen it is not taken for lost", async () => {
  const { record, follower, query } = await unansweredSubmit();
  follower.receive(RUNNING);
  await follower.step();
  await query(undefined, { id: "7", podUid: "uid", state: { phase: "running" } });
  expect(record.report).toMatchObject({ jobId: "7", status: { phase: "Running" } });
});

test("a late job that reports, and that no query ever sees, is lost", async () => {
  const { record, follower, query } = await unansweredSubmit();
  follower.receive(RUNNING);
  await query(undefined, undefined, undefined);
  expect(record.report.status).toMatchObject({ phase: "Failed", reason: "JobLost" });
});

test("a deleted pod ends although its unseen job took the run claim and never reported", async () => {
  const { record, follower, query } = await unansweredSubmit();
  await record.change(() => ({ deletion: { atMs: Date.now(), gracePeriodSeconds: 1 } }));
  await follower.step();
  expect(record.report.status.phase).toBe("Pending");
  await query(undefined, undefined);
  expect(record.report.status.phase).toBe("Failed");
});
