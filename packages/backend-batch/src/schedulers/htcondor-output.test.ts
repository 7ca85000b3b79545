import fc from "fast-check";
import { expect, test } from "vitest";
import { AD_ATTRIBUTES, parseAds, parseCondorSubmit } from "./htcondor-output.ts";

const jobOf = (ad) => parseAds(JSON.stringify([{ ...ad, ClusterId: 7, PodferryPod: "uid" }]), "queue")[0];

const PURGED = { JobStatus: 5, HoldReasonCode: 13, HoldReasonSubCode: 2 };

test.each([
  [{ JobStatus: 5, HoldReasonCode: 16 }, { phase: "queued" }],
  [{ ...PURGED, NumHolds: 10, PodferryReleases: 10 }, { phase: "queued" }],
  [{ ...PURGED, NumHolds: 11, PodferryReleases: 10 }, { reason: "JobLaunchFailed" }],
  [{ ...PURGED, NumHolds: 1 }, { reason: "JobLaunchFailed" }],
  [{ JobStatus: 5, HoldReasonCode: 34 }, { reason: "JobOutOfMemory" }],
  [{ JobStatus: 5, HoldReasonCode: 26, HoldReason: "exceeded its walltime" }, { reason: "JobTimedOut" }],
  [{ JobStatus: 5, HoldReasonCode: 1, HoldReason: "by user memory" }, { reason: "JobHeld" }],
  [
    { JobStatus: 5, HoldReasonCode: 6 },
    { reason: "JobLaunchFailed", needsCancel: true },
  ],
  [
    { JobStatus: 1, NumJobStarts: 1 },
    { reason: "JobRequeued", needsCancel: true },
  ],
  [{ JobStatus: 1, NumJobStarts: 0, LastVacateTime: 5 }, { phase: "queued" }],
  [
    { JobStatus: 3, RemoteHost: "slot1@a" },
    { reason: "JobCancelled", stopping: true, needsCancel: false },
  ],
  [
    { JobStatus: 6, RemoteHost: "slot1@a" },
    { phase: "running", host: "a" },
  ],
])("the ad %j", (ad, state) => {
  expect(jobOf(ad).state).toMatchObject(state);
});

test("no output is no job, but output that was cut short is an error", () => {
  expect(parseAds("\n", "queue")).toEqual([]);
  expect(() => parseAds('[\n{ "ClusterId": 7', "queue")).toThrow("cannot read HTCondor's list of jobs");
});

test("no value of an attribute spoils the list", () => {
  const ad = fc.dictionary(fc.constantFrom(...AD_ATTRIBUTES.split(",")), fc.oneof(fc.nat(7), fc.jsonValue()));
  fc.assert(
    fc.property(ad, (attributes) => jobOf(attributes).id.startsWith("7.")),
    { seed: 1 },
  );
});

test.each([
  ["", "ERROR: Failed to commit job submission into the queue.\n", "unknown"],
  ["", "ERROR: Failed to commit job submission into the queue.\nERROR: Jobs need a project\n", "invalid"],
  ["", "ERROR: Can't find address of local schedd", "retry"],
  ["7.0 - 7.0\n", "ERROR: Failed to spool job files.", "unknown"],
  ["", "Segmentation fault", "unknown"],
])("condor_submit's %j and %j is %s", (stdout, stderr, outcome) => {
  expect(parseCondorSubmit({ exitCode: 1, stdout: Buffer.from(stdout), stderr }).outcome).toBe(outcome);
});
