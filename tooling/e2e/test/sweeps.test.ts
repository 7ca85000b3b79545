// A Job of many pods, from a laptop, as arrays of the lab's schedulers.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { labAvailable, labLogin, runLab, startLab } from "@podferry/lab";
import { eventually } from "@podferry/testkit";
import { inFullMatrix } from "@podferry/testkit/matrix";
import { describe, expect, test } from "vitest";
import { laptop, podOf, sweepOf } from "./support/laptop.ts";

const SCHEDULERS = {
  slurm: { list: ["squeue", "-h", "-o", "%j"], cancel: ["scancel"], hold: "--begin=now+1hour" },
  htcondor: {
    list: ["sh", "-c", "condor_q -allusers -af PodferryPod; condor_q -allusers -factory -af PodferryPod"],
    cancel: ["condor_rm"],
    hold: "requirements = MY.Go =?= true",
  },
};
const RUNS = "echo + $JOB_COMPLETION_INDEX >>/out/log; sleep 1; echo - >>/out/log";

async function open(context, type, keys = {}) {
  const lab = await startLab(type);
  const isCondor = type === "htcondor";
  const workDir = `${lab(isCondor ? "LAB_SSH_SHARED_WORKDIR" : "LAB_SSH_WORKDIR")}/podferry`;
  const me = laptop(context, { backend: { type, ssh: labLogin(lab), workDir, queryIntervalSeconds: 2, ...keys } });
  const namespace = `n-${randomUUID()}`;
  const out = join(workDir, "claims", namespace, "out");
  const lines = () => (existsSync(join(out, "log")) ? readFileSync(join(out, "log"), "utf8").trim().split("\n") : []);
  const file = (object) => me.file({ ...object, metadata: { ...object.metadata, namespace } });
  return {
    ...{ me, out, file },
    submit: async (job) => (await me.try("run", file(job), "--detach")).stderr,
    started: () => lines().flatMap((line) => (line.startsWith("+") ? Number(line.slice(2)) : [])),
    ended: () => lines().filter((line) => line === "-").length,
    mostAtOnce: () =>
      Math.max(
        ...lines().map((_, at) =>
          lines()
            .slice(0, at + 1)
            .reduce((sum, line) => sum + (line === "-" ? -1 : 1), 0),
        ),
      ),
    isListed: async (uid) => (await runLab(type, "run", ...SCHEDULERS[type].list)).includes(uid),
    submits: async () => (await me.ok("describe", "s")).match(/Submitted job/g).length,
    jobsDir: () => join(workDir, "jobs", JSON.parse(me.read("state/podferry/runs/1/owner.json")).ownerId),
  };
}

const isAvailable = labAvailable("sweeps", "slurm", "htcondor");

describe.runIf(isAvailable).concurrent.each(["slurm", "htcondor"])("on %s", (type) => {
  test("a sweep is one submit, keeps to its parallelism, and ends without the laptop", async (context) => {
    const site = await open(context, type);
    const { me } = site;
    expect(await site.submit(sweepOf("s", RUNS, { completions: 7, parallelism: 2 }))).toMatch(
      /Submitted job .*, an array of 7/,
    );
    const jobsDir = site.jobsDir();
    await me.loseSupervisors();
    await eventually(() => expect(site.ended()).toBe(7));
    await me.ok("wait", "s");
    expect([site.started().sort(), site.mostAtOnce() <= 2, await site.submits()]).toEqual([
      [0, 1, 2, 3, 4, 5, 6],
      true,
      1,
    ]);
    await eventually(() => expect(me.supervisors()).toEqual([]));
    expect(existsSync(jobsDir) ? readdirSync(jobsDir) : []).toEqual([]);
  });

  test("a delete takes the running pods and the waiting ones from the scheduler", async (context) => {
    const site = await open(context, type);
    await site.submit(
      sweepOf("s", "trap exit TERM; echo + 0 >>/out/log; sleep 600 & wait", { completions: 30, parallelism: 1 }),
    );
    const { uid } = (await site.me.get("s")).metadata;
    await eventually(async () => expect(await site.me.ok("exec", "s", "--", "echo", "in")).toBe("in\n"));
    expect(await site.isListed(uid)).toBe(true);
    await site.me.ok("delete", "s");
    await eventually(async () => expect(await site.isListed(uid)).toBe(false));
    expect(site.started()).toEqual([0]);
  });
});

describe.runIf(isAvailable).concurrent.each(["slurm", ...inFullMatrix("htcondor")])("on %s", (type) => {
  test("a failed index is retried in a second array", async (context) => {
    const site = await open(context, type);
    const script = `${RUNS}; [ $JOB_COMPLETION_INDEX != 1 ] || ! mkdir /out/once`;
    const { exitCode } = await site.me.try(
      "run",
      site.file(sweepOf("s", script, { completions: 5, parallelism: 3, backoffLimitPerIndex: 1 })),
    );
    expect([exitCode, site.started().sort(), await site.submits()]).toEqual([0, [0, 1, 1, 2, 3, 4], 2]);
  });

  test("without the laptop, no pod starts once backoffLimit is passed", async (context) => {
    const site = await open(context, type);
    const { me } = site;
    await site.submit(
      sweepOf("s", `until [ -e /out/go ]; do sleep 0.2; done; ${RUNS}; false`, {
        completions: 5,
        parallelism: 1,
        backoffLimit: 1,
      }),
    );
    const { uid } = (await me.get("s")).metadata;
    await me.loseSupervisors();
    writeFileSync(join(site.out, "go"), "");
    await eventually(async () => expect(await site.isListed(uid)).toBe(false));
    expect((await me.try("wait", "s")).stderr).toContain("BackoffLimitExceeded");
    expect([site.started(), (await me.get("pods")).items.length]).toEqual([[0, 1], 2]);
  });

  test("an array that is cancelled by hand fails its pods, and is not submitted again", async (context) => {
    const site = await open(context, type, { job: { directives: [SCHEDULERS[type].hold] } });
    const [, id] = /Submitted job (\d+)/.exec(
      await site.submit(sweepOf("s", RUNS, { completions: 5, parallelism: 2, backoffLimitPerIndex: 0 })),
    );
    await eventually(async () => expect(await site.me.ok("describe", "s")).toContain(`job ${id}`));
    await runLab(type, "run", ...SCHEDULERS[type].cancel, id);
    expect((await site.me.try("wait", "s")).stderr).toContain("failed indexes: 0-4");
    expect([await site.submits(), (await site.me.get("s-0")).status.reason]).toEqual([1, "JobCancelled"]);
  });
});

describe.runIf(isAvailable).concurrent("on slurm", () => {
  test("a sweep beyond maxQueuedJobs goes in several arrays", async (context) => {
    const site = await open(context, "slurm", { maxQueuedJobs: 4 });
    await site.me.ok("run", site.file(sweepOf("s", RUNS, { completions: 10, parallelism: 2 })));
    expect([site.started().length, new Set(site.started()).size, site.mostAtOnce() <= 2]).toEqual([10, 10, true]);
  });

  test("an array that is too large for the site is split", async (context) => {
    const refusal = 'echo "sbatch: error: Invalid job array specification" >&2; exit 1';
    const sbatch = `#!/bin/sh\ncase "$*" in *--array=0-[3-9]*) ${refusal} ;; esac\nPATH=\${PATH#*:} exec sbatch "$@"\n`;
    const bin = mkdtempSync("/var/tmp/podferry-small-arrays-");
    context.onTestFinished(() => rmSync(bin, { recursive: true }));
    chmodSync(bin, 0o755);
    writeFileSync(join(bin, "sbatch"), sbatch, { mode: 0o755 });
    const site = await open(context, "slurm", { setup: `export PATH=${bin}:$PATH` });
    await site.me.ok("run", site.file(sweepOf("s", RUNS, { completions: 6, parallelism: 2 })));
    expect([site.started().sort(), site.mostAtOnce() <= 2, await site.submits()]).toEqual([
      [0, 1, 2, 3, 4, 5],
      true,
      2,
    ]);
  });

  test("a pod's deadline does not run while it waits for its turn", async (context) => {
    const site = await open(context, "slurm", { job: { directives: ["--begin=now+25"] } });
    const job = sweepOf(
      "s",
      "true",
      { completions: 5, parallelism: 5, backoffLimit: 0 },
      { activeDeadlineSeconds: 20 },
    );
    await site.me.ok("run", site.file(job));
    expect((await site.me.get("s")).status.succeeded).toBe(5);
  });

  test("tasks that cannot begin fail their pods with the cause", async (context) => {
    const site = await open(context, "slurm", { setup: '[ -z "$SLURM_JOB_ID" ] || { echo no such module; false; }' });
    await site.me.try(
      "run",
      site.file(sweepOf("s", RUNS, { completions: 5, parallelism: 5, backoffLimitPerIndex: 0 })),
    );
    expect((await site.me.get("s-0")).status).toMatchObject({
      reason: "JobLaunchFailed",
      message: expect.stringContaining("no such module"),
    });
  });

  test("a collector gets a trace of a pod's queue wait and containers, under the pod's UID", async (context) => {
    const received = [];
    const collector = createServer(async (request, response) => {
      received.push(await buffer(request));
      response.end();
    }).listen(0, "127.0.0.1");
    await once(collector, "listening");
    context.onTestFinished(() => collector.close());
    const { me, file } = await open(context, "slurm");
    const env = { ...me.env, OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}` };
    const { stdout } = await me.start(["run", file(podOf("p", "true")), "-o", "json"], { env }).ended;
    const sent = Buffer.concat(received);
    expect(sent.toString("hex").split(JSON.parse(stdout).metadata.uid.replaceAll("-", "")).length - 1).toBe(3);
    expect(sent.toString()).toMatch(
      /podferry.*queue.*container app.*k8s.pod.name|podferry.*container app.*queue.*k8s.pod.name/s,
    );
  });

  test("--dry-run prints the submission and submits nothing, and a terminal shows the wait in the queue", async (context) => {
    const { me, file, out } = await open(context, "slurm", { job: { directives: [SCHEDULERS.slurm.hold] } });
    expect(await me.ok("run", file(sweepOf("s", RUNS, { completions: 9, parallelism: 2 })), "--dry-run")).toMatch(
      /sbatch .*--array=0-8%2.*#!\/bin\/sh/s,
    );
    expect([await me.ok("get"), existsSync(out)]).toEqual(["", false]);
    const terminal = me.inTerminal(`podferry run ${file(podOf("p", "true"))}`);
    await terminal.untilPrinted(/\[Kjob \d+ is queued: BeginTime/);
    terminal.child.stdin.write("\x03");
    expect([(await terminal.ended).exitCode, (await me.get("p")).status.phase]).toEqual([1, "Failed"]);
  });
});
