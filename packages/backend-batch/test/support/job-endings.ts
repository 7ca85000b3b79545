import { randomUUID } from "node:crypto";

// A reservation keeps other jobs off the node that a case disturbs.
async function reserve(admin, node, onTestFinished) {
  const name = `podferry-${randomUUID()}`;
  const terms = ["users=podlab", "starttime=now", "duration=10", "flags=ignore_jobs,overlap"];
  await admin("scontrol", "create", "reservation", `reservation=${name}`, `nodes=${node}`, ...terms);
  const release = `scontrol update nodename=$1 state=resume 2>/dev/null; scancel --reservation=$2
    for try in $(seq 100); do scontrol delete reservation=$2 && exit; sleep 0.5; done; exit 1`;
  onTestFinished(() => admin("sh", "-c", release, "release", node, name).then(() => {}));
  return [`--reservation=${name}`, "--exclusive"];
}

// A job's scratch directory is named after its starter's process id.
const KILL_STARTER = `ad=$(grep -lx "ClusterId = $1" "$(condor_config_val EXECUTE)"/dir_*/.job.ad) &&
  dir=$(dirname "$ad") && kill -KILL "\${dir##*_}"`;

const GROWS = "x=$(head -c 400000000 /dev/zero | tr '\\0' x); sleep 600; echo $x";

/** How to bring about each end of a job. `cause` runs once the job does, or with `queued` while it waits. */
export const JOB_ENDINGS = {
  slurm: [
    {
      reason: "JobTimedOut",
      request: { timeLimitSeconds: 600 },
      cause: ({ admin, id }) => admin("scontrol", "update", `jobid=${id}`, "EndTime=now"),
    },
    {
      reason: "JobHeld",
      queued: true,
      request: { directives: ["--begin=now+1hour"] },
      cause: ({ admin, id }) => admin("scontrol", "hold", id),
    },
    { reason: "JobCancelled", cause: ({ admin, id }) => admin("scancel", id) },
    { reason: "JobOutOfMemory", script: GROWS, request: { memoryMiB: 256 } },
    {
      reason: "JobRequeued",
      cause: ({ admin, id }) => admin("sh", "-c", `scontrol update jobid=${id} requeue=1 && scontrol requeue ${id}`),
    },
    {
      reason: "JobPreempted",
      directives: (admin, onTestFinished) => reserve(admin, "n7", onTestFinished),
      cause: ({ admin, directives }) =>
        admin(
          "runuser",
          "-u",
          "podlab",
          "--",
          "sbatch",
          "-p",
          "urgent",
          "-o",
          "/dev/null",
          ...directives,
          "--wrap=true",
        ),
    },
    {
      reason: "JobNodeLost",
      directives: (admin, onTestFinished) => reserve(admin, "n8", onTestFinished),
      cause: ({ admin }) => admin("scontrol", "update", "nodename=n8", "state=down", "reason=test"),
    },
  ],
  htcondor: [
    { reason: "JobTimedOut", request: { timeLimitSeconds: 5 } },
    { reason: "JobHeld", cause: ({ admin, id }) => admin("condor_hold", id) },
    { reason: "JobCancelled", cause: ({ admin, id }) => admin("condor_rm", id) },
    {
      reason: "JobOutOfMemory",
      script: GROWS,
      // A slot that another job has left may be larger than the request.
      request: { memoryMiB: 256, directives: ["requirements = PartitionableSlot =?= true || Memory <= 256"] },
    },
    { reason: "JobPreempted", cause: ({ admin, id }) => admin("condor_vacate_job", id) },
    {
      reason: "JobNodeLost",
      // The death of the job's starter is all that the schedd sees of a machine that went down.
      cause: ({ admin, id }) => admin("sh", "-c", KILL_STARTER, "kill-starter", String(Number.parseInt(id, 10))),
    },
  ],
};
