import { eventually, shell } from "@podferry/testkit";
import { defaultedPod } from "@podferry/testkit/test-provider";
import { expect, onTestFinished, test } from "vitest";

const SMALL = { cpus: 2, memoryMiB: 512, idleSeconds: 300 };
const inPool = (pool, more = {}) => ({ metadata: { annotations: { "batch.podferry.io/pool": pool }, ...more } });
const WAITS = "trap 'exit 0' TERM; echo up; sleep 600 & wait";
const asking = (script, limits) => ({ containers: [shell("app", script, { resources: { limits } })] });
export const isDisrupted = ({ conditions }) => conditions.some(({ type }) => type === "DisruptionTarget");

/** `open` takes keys for the backend. `jobsOf` gives the ids of those among some jobs that the scheduler runs or queues. */
export function testPools({ open, cancel, jobsOf }) {
  async function rigWith(pools, more = {}) {
    const rig = await open({ pools, ...more });
    onTestFinished(() => rig.close());
    return rig;
  }
  const jobOf = async (rig, uid) => (await rig.when(uid, ({ jobId }) => jobId)).jobId;

  test("one job runs pod after pod, as many at once as fit, and deleting one leaves the others", async () => {
    const rig = await rigWith({ small: SMALL });
    const [a, b] = [await rig.create(WAITS, inPool("small")), await rig.create(WAITS, inPool("small"))];
    await Promise.all([rig.running(a), rig.running(b)]);
    const steps = [];
    for (const n of [1, 2, 3]) steps.push(await rig.create(`echo step ${n}; exit ${n - 1}`, inPool("small")));
    await rig.when(steps[0], ({ status }) => /no job of the pool has room/.test(status.message));
    expect((await rig.exec(b, ["echo", "in"])).stdout).toBe("in\n");

    await rig.provider.delete(a);
    const phases = await Promise.all(steps.map(async (uid) => (await rig.ended(uid)).phase));
    expect(phases).toEqual(["Succeeded", "Failed", "Failed"]);
    expect(await rig.logs(steps[2])).toBe("step 3\n");
    expect(rig.report(b).status.phase).toBe("Running");
    expect(new Set(rig.uids.map((uid) => rig.report(uid).jobId)).size).toBe(1);
  });

  test("pods have their own GPUs and memory, and one that is too big gets its own job", async () => {
    const rig = await rigWith({ gpu: { ...SMALL, cpus: 4, gpus: 2 } });
    const shows = 'echo "[$CUDA_VISIBLE_DEVICES]"; sleep 600';
    const uids = await Promise.all(
      [1, 1, 0].map((gpus) => rig.create(asking(shows, { "nvidia.com/gpu": String(gpus) }), inPool("gpu"))),
    );
    const seen = await Promise.all(uids.map((uid) => eventually(async () => /\[(.*)\]/.exec(await rig.logs(uid))[1])));
    expect([new Set(seen).size, seen[2]]).toEqual([3, ""]);

    const hog = await rig.create("head -c 400000000 /dev/zero | tail", inPool("gpu"));
    expect((await rig.ended(hog)).containerStatuses[0].state.terminated.reason).toBe("OOMKilled");
    expect(uids.map((uid) => rig.report(uid).status.phase)).toEqual(["Running", "Running", "Running"]);

    const big = await rig.create(asking("true", { memory: "600Mi" }), inPool("gpu"));
    await rig.reach(big, "Succeeded");
    expect(rig.report(big).jobId).not.toBe(rig.report(hog).jobId);
    expect(rig.events(big)[0].message).toContain("does not run in the pool");
  });

  test("when a job is lost its running pods are disrupted, and the waiting one moves on", async () => {
    const rig = await rigWith({ one: { ...SMALL, cpus: 1 } });
    const first = await rig.create(WAITS, inPool("one"));
    await rig.running(first);
    const second = await rig.create("echo ran", inPool("one"));
    await rig.when(second, ({ status }) => status.reason === "JobQueued");
    await cancel(await jobOf(rig, first));
    const lost = await rig.ended(first);
    expect([lost.phase, lost.reason, isDisrupted(lost)]).toEqual(["Failed", "JobCancelled", true]);
    await rig.reach(second, "Succeeded");
    expect(rig.report(second).jobId).not.toBe(rig.report(first).jobId);
  });

  test("with podferry away a job runs the pods that wait, each once, and then ends by itself", async () => {
    const rig = await rigWith({ one: { ...SMALL, cpus: 1, idleSeconds: 2 } });
    const first = await rig.create("sleep 8", inPool("one"));
    const rest = await Promise.all([1, 2].map(() => rig.create("echo once", inPool("one"))));
    const jobId = await jobOf(rig, first);
    await rig.when(rest[1], ({ status }) => /is queued: /.test(status.message) || status.phase !== "Pending");
    await rig.provider.close();
    await eventually(async () => expect(await jobsOf([jobId])).toEqual([]));
    await rig.open();
    for (const uid of rest) {
      await rig.reach(uid, "Succeeded");
      expect([rig.report(uid).jobId, await rig.logs(uid)]).toEqual([jobId, "once\n"]);
    }
  });

  test("a job serves one namespace, and an idle one makes room for another's", async () => {
    const rig = await rigWith({ small: SMALL });
    const jobs = [];
    for (const namespace of ["red", "red", "blue"]) {
      const uid = await rig.create("true", inPool("small", { namespace }));
      await rig.reach(uid, "Succeeded");
      jobs.push(rig.report(uid).jobId);
    }
    expect([jobs[0] === jobs[1], jobs[1] === jobs[2]]).toEqual([true, false]);
    await eventually(async () => expect(await jobsOf(jobs)).toEqual([jobs[2]]));
    expect(rig.provider.allocationUse()).toMatchObject([
      { namespace: "red", startedPods: 2, allocated: { cpus: 0 } },
      { namespace: "blue", startedPods: 1, allocated: { cpus: 2 }, used: { cpus: 0 } },
    ]);
  });

  test("pods fail with the cause when the pool's jobs cannot begin", async () => {
    const setup = '[ -z "$SLURM_JOB_ID$_CONDOR_SLOT" ] || { echo no such module >&2; exit 3; }';
    const rig = await rigWith({ small: SMALL }, { setup, queryIntervalSeconds: 0.5 });
    const status = await rig.ended(await rig.create("true", inPool("small")));
    expect(status).toMatchObject({ reason: "JobLaunchFailed", message: expect.stringContaining("no such module") });
  });

  test("the scheduler's machines give the capacity, and a pod that fits none is refused at once", async () => {
    const rig = await rigWith({});
    const { cpu, "nvidia.com/gpu": gpus } = await rig.provider.capacity();
    expect([Number(cpu) >= 64, Number(gpus) >= 2, rig.provider.machines().outages]).toEqual([true, true, []]);
    for (const limits of [{ cpu: "65" }, { memory: "1Ti" }, { "nvidia.com/gpu": "5" }]) {
      const { refusals } = await rig.provider.create({ pod: defaultedPod(asking("true", limits)) });
      expect(refusals[0].message).toContain("has no such machine");
    }
  });
}
