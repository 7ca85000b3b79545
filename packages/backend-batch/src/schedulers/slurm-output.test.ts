import fc from "fast-check";
import { expect, test } from "vitest";
import { endFromOutput, parseSacct, parseSbatch, parseSqueue } from "./slurm-output.ts";

const PREFIX = "podferry.me.";
const POLICY =
  "sbatch: error: Batch job submission failed: Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)";
const sbatch = (stderr, exitCode = 1, stdout = "") => parseSbatch({ exitCode, stderr, stdout: Buffer.from(stdout) });

test.each([
  ["PENDING|0|0|n/a|ReqNodeNotAvail, a|b", { phase: "queued", reason: "ReqNodeNotAvail, a|b" }],
  ["PENDING|0|0|n/a|launch failed requeued held", { reason: "JobHeld", needsCancel: true }],
  ["PENDING|0|0|n/a@1800000000|Priority", { phase: "queued", startsAtMs: 1_800_000_000_000 }],
  ["PENDING|0|0|n/a@N/A|Priority", { phase: "queued", startsAtMs: undefined }],
  ["RUNNING|0|1|n1|None", { reason: "JobRequeued", needsCancel: true }],
  ["SUSPENDED|0|0|n1|None", { phase: "running" }],
  ["SOME_NEW_STATE|0|0|n1|None", { phase: "running" }],
  ["COMPLETING|0|0|n1|TimeLimit", { reason: "JobTimedOut", stopping: true }],
  ["CANCELLED|0|0|n1|JobHeldUser", { reason: "JobCancelled", needsCancel: false }],
  ["OUT_OF_MEMORY|253|0|n1|OutOfMemory", { reason: "JobOutOfMemory" }],
  ["FAILED|4021|0|n1|JobLaunchFailure", { reason: "JobLaunchFailed" }],
  ["FAILED|9|0|n1|JobLaunchFailure", { reason: "JobExited", message: "Slurm job 7 was killed by signal 9" }],
  ["FAILED|24832|0|n1|NonZeroExitCode", { message: "Slurm job 7 exited with code 97" }],
  ["FAILED|97:0|0|n1|NonZeroExitCode", { message: "Slurm job 7 exited with code 97" }],
  ["FAILED|0:9|0|n1|RaisedSignal", { message: "Slurm job 7 was killed by signal 9" }],
  ["FAILED|0:53|0|n1|RaisedSignal", { reason: "JobLaunchFailed" }],
  ["REVOKED|0:0|0|n/a|None", { phase: "running" }],
])("squeue's %s", (fields, state) => {
  expect(parseSqueue(`1|other\nname|x\n7|${PREFIX}uid|${fields}\n`, PREFIX)).toMatchObject([
    { id: "7", allocationId: "uid", state },
  ]);
});

test.each([
  [["REVOKED", "RUNNING", "PENDING"], { phase: "running", host: "n1" }],
  [["TIMEOUT", "REVOKED"], { reason: "JobTimedOut" }],
  [["REVOKED", "PENDING", "PENDING"], { phase: "queued" }],
])("a federation's copies %j are one job", (states, state) => {
  const text = states.map((each) => `7|${PREFIX}uid|${each}|0:0|0|n1|None`).join("\n");
  expect(parseSqueue(text, PREFIX)).toMatchObject([{ id: "7", state }]);
});

test("sacct's states and exit codes", () => {
  const jobs = parseSacct(`7|${PREFIX}a|CANCELLED by 1000|0:15\n8|${PREFIX}b|FAILED|3:0\n`, PREFIX);
  expect(jobs.map(({ state }) => state.message)).toEqual([
    "Slurm job 7 was cancelled",
    "Slurm job 8 exited with code 3",
  ]);
});

test.each([
  [`sbatch: error: QOSMaxSubmitJobPerUserLimit\n${POLICY}`, 1, "retry"],
  [`sbatch: error: AssocMaxSubmitJobLimit\n${POLICY}`, 1, "retry"],
  [`sbatch: error: MaxSubmitJobsPerAccount\n${POLICY}`, 1, "retry"],
  [`sbatch: error: QOSGrpSubmitJobsLimit\n${POLICY}`, 1, "retry"],
  [`sbatch: error: MaxCpuPerAccount\n${POLICY}`, 1, "invalid"],
  ...[
    "MaxJobCount limit reached",
    "Requested account has breached requested QOS usage threshold",
    "Required node not available (down, drained or reserved)",
    "Requested nodes are busy",
    "Partition in DOWN state",
    "Unable to connect to database",
  ].map((words) => [`sbatch: error: Batch job submission failed: ${words}`, 1, "retry"]),
  [POLICY, 1, "retry"],
  [`sbatch: error: QOSMaxWallDurationPerJobLimit\n${POLICY}`, 1, "invalid"],
  ["sbatch: error: Batch job submission failed: Socket timed out on send/recv operation", 1, "unknown"],
  ["sbatch: error: Slurm temporarily unable to accept job, sleeping and retrying", 137, "unknown"],
  ["sh: 1: exec: sbatch: not found", 127, "invalid"],
  ["", 0, "unknown"],
])("sbatch's %j with exit code %i is %s", (stderr, exitCode, outcome) => {
  expect(sbatch(stderr, exitCode).outcome).toBe(outcome);
});

test("a job id counts, among a site's notices and with a cluster's name", () => {
  expect(sbatch("sbatch: note", 0, "Your quota is 10\n42;big\n")).toEqual({ outcome: "accepted", id: "42" });
});

test("only Slurm's own lines in a job's output name a cause", () => {
  expect(endFromOutput("slurmstepd: error: Detected 1 oom_kill event in StepId=7.batch")?.reason).toBe(
    "JobOutOfMemory",
  );
  expect(endFromOutput("my program: DUE TO TIME LIMIT")).toBeUndefined();
});

test("any output gives only well-formed jobs of this owner", () => {
  const part = fc.oneof(
    fc.string(),
    fc.constantFrom("|", "\n", `\n7|${PREFIX}`, "|PENDING|", "|FAILED|", "|constructor|"),
  );
  const property = fc.property(fc.array(part, { size: "medium" }), (parts) => {
    const text = parts.join("");
    for (const { id, allocationId, state } of [...parseSqueue(text, PREFIX), ...parseSacct(text, PREFIX)]) {
      expect(text).toContain(`${id}|${PREFIX}${allocationId}`);
      expect(["queued", "running", "ended"]).toContain(state.phase);
    }
    expect(sbatch(text).outcome).not.toBe("accepted");
  });
  fc.assert(property, { seed: 1 });
});
