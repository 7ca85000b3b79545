import { randomUUID } from "node:crypto";
import { labAvailable, runLab } from "@podferry/lab";
import { eventually, shell } from "@podferry/testkit";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { labConfig } from "./support/lab-backend.ts";
import { openRig } from "./support/rig.ts";

// Exits 0 when told to stop, which must not make its pod a success.
const WAITS = shell("app", "trap 'exit 0' TERM; echo waiting; sleep 600 & wait");
const GROWS = shell("app", "x=$(head -c 400000000 /dev/zero | tr '\\0' x); sleep 600; echo $x", {
  resources: { requests: { memory: "100Mi" } },
});

// A job's scratch directory is named after its starter's process id.
const KILL_STARTER = `ad=$(grep -lx "ClusterId = \${1%.0}" "$(condor_config_val EXECUTE)"/dir_*/.job.ad)
  dir=$(dirname "$ad") && [ -n "$ad" ] && kill -KILL "\${dir##*_}"`;

/** `cause` is an administrator's sh text, given the job's id and the options that reach the `reserved` node. */
const ENDINGS = {
  slurm: [
    // Slurm refuses an end that is past by the time it arrives.
    {
      reason: "JobTimedOut",
      directives: "--time=10",
      cause: "for try in 1 2 3 4 5; do scontrol update jobid=$1 EndTime=now+$try && exit; done; exit 1",
    },
    { reason: "JobHeld", directives: "--begin=now+1hour", queued: true, cause: "scontrol hold $1" },
    { reason: "JobCancelled", cause: "scancel $1" },
    { reason: "JobOutOfMemory", container: GROWS },
    { reason: "JobRequeued", cause: "scontrol update jobid=$1 requeue=1 && scontrol requeue $1" },
    {
      reason: "JobPreempted",
      reserved: "n7",
      cause: "runuser -u podlab -- sbatch -p urgent -o /dev/null $2 --wrap=true",
    },
    { reason: "JobNodeLost", reserved: "n8", cause: "scontrol update nodename=n8 state=down reason=test" },
  ],
  htcondor: [
    { reason: "JobTimedOut", directives: "allowed_job_duration = 10" },
    { reason: "JobHeld", cause: "condor_hold $1" },
    { reason: "JobCancelled", cause: "condor_rm $1" },
    // A slot that another job has left may be larger than the request.
    {
      reason: "JobOutOfMemory",
      container: GROWS,
      directives: "requirements = PartitionableSlot =?= true || Memory <= 256",
    },
    { reason: "JobPreempted", cause: "condor_vacate_job $1" },
    // The death of the job's starter is all that the schedd sees of a machine that went down.
    { reason: "JobNodeLost", cause: KILL_STARTER },
  ],
};

/** Keeps other tests' jobs off a node that is to be disturbed. */
async function reserve(admin, node, onTestFinished) {
  const name = `podferry-${randomUUID()}`;
  const terms = ["users=podlab", "starttime=now", "duration=30", "flags=ignore_jobs,overlap"];
  await admin("scontrol", "create", "reservation", `reservation=${name}`, `nodes=${node}`, ...terms);
  const release = `scontrol update nodename=${node} state=resume 2>/dev/null; scancel --reservation=${name}
    for try in $(seq 100); do scontrol delete reservation=${name} && exit; sleep 0.5; done; exit 1`;
  onTestFinished(async () => void (await admin("sh", "-c", release)));
  return `--reservation=${name} --exclusive`;
}

describe.runIf(labAvailable("job endings", "slurm", "htcondor")).concurrent("a job that is ended from outside", () => {
  describe.for(["slurm", "htcondor"])("on %s", (name) => {
    const admin = (...command) => runLab(name, "run", ...command);
    let rig;
    beforeAll(async () => {
      rig = await openRig(name, await labConfig(name, { allowedAnnotations: ["directives"] }));
    });
    afterAll(() => rig.close());

    test.for(ENDINGS[name])("fails its pod with $reason, and leaves the queue", async (ending, { onTestFinished }) => {
      const { reserved, queued, cause, container = WAITS } = ending;
      const directives = reserved ? await reserve(admin, reserved, onTestFinished) : (ending.directives ?? "");
      const metadata = { annotations: { "batch.podferry.io/directives": directives } };
      const uid = await rig.create({ containers: [container] }, { metadata });
      const { jobId } = await rig.when(uid, (report) => report.jobId);
      if (cause && !queued) await eventually(async () => expect(await rig.logs(uid)).toBe("waiting\n"));
      if (cause) await admin("sh", "-c", cause, "cause", jobId, directives);

      const status = await rig.ended(uid);
      expect(status, status.message).toMatchObject({ phase: "Failed", reason: ending.reason });
      const isDisrupted = status.conditions.some(({ type }) => type === "DisruptionTarget");
      expect(isDisrupted).toBe(["JobPreempted", "JobRequeued", "JobNodeLost"].includes(ending.reason));
      if (container === GROWS)
        expect(status.containerStatuses[0].state.terminated).toMatchObject({ reason: "OOMKilled", exitCode: 137 });
      const listing = name === "slurm" ? ["squeue", "-h", "-o", "%j"] : ["condor_q", "-allusers", "-af", "PodferryPod"];
      await eventually(async () => expect(await admin(...listing)).not.toContain(uid));
    });
  });
});
