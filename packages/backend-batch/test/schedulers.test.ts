import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { labAvailable, runLab, startLab } from "@podferry/lab";
import { eventually, scratchDir } from "@podferry/testkit";
import { freePort } from "@podferry/testkit/listening";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { runChecked } from "../src/ssh/checked-run.ts";
import { SPOOLING } from "./support/lab-backend.ts";
import { labSite } from "./support/lab-site.ts";

const WAITS = "trap 'echo stopped; exit 7' TERM; echo started; sleep 600 & wait";
const NEVER = { slurm: "--begin=now+1hour", htcondor: 'requirements = Machine == "nowhere"' };

const output = (job, file = "job.out") => readFile(`${job.dir}/${file}`, "utf8");
const untilOutput = (job, text) => eventually(async () => expect(await output(job)).toContain(text));

/** A job can run for a moment before the schedd has learned where. */
function untilReached({ shell, scheduler }, { id }, command) {
  return eventually(() => runChecked(shell, "reach in", scheduler.remoteExec(id, command)));
}

function untilJob({ scheduler }, { id }, expected) {
  return eventually(async () => {
    const job = (await scheduler.query()).find((job) => job.id === id) ?? (await scheduler.history([id]))[0];
    expect(job).toMatchObject(expected);
    return job;
  });
}

describe.runIf(labAvailable("the schedulers", "slurm", "htcondor")).concurrent("the schedulers", () => {
  const sites = {};
  beforeAll(async () => {
    [sites.slurm, sites.htcondor] = await Promise.all([labSite("slurm"), labSite("htcondor")]);
  });
  afterAll(() => Promise.all(Object.values(sites).map((site) => site.close())));

  describe.for(["slurm", "htcondor"])("%s", (name) => {
    test("a job runs with its request, can be reached, and hears a signal", async () => {
      const site = sites[name];
      const request = { cpus: 2, memoryMiB: 384, diskMiB: 10, gpus: 1, timeLimitSeconds: 601, account: "physics" };
      const directives = name === "slurm" ? [] : ["stream_output = true"];
      const job = await site.submit(WAITS, { request: { ...request, directives } });
      await untilOutput(job, "started");
      await untilJob(site, job, { allocationId: job.allocationId, state: { phase: "running" } });
      const granted = {
        slurm: [["squeue", "-hj", job.id, "-o", "%C %m %b %l %a"], "2 384M gres:gpu:1 11:00 physics\n"],
        htcondor: [
          [
            "condor_q",
            job.id,
            "-af",
            ..."RequestCpus RequestMemory RequestGPUs RequestDisk AllowedJobDuration AcctGroup".split(" "),
          ],
          "2 384 1 10240 601 physics\n",
        ],
      }[name];
      expect(await site.admin(...granted[0])).toBe(granted[1]);

      await untilReached(site, job, ["true"]);
      const [bytes, word] = [randomBytes(200_000), 'it\'s  * "$(id)" `id`\n100%j é'];
      const command = site.scheduler.remoteExec(job.id, ["/bin/sh", "-c", 'printf %s "$0"; cat; exit 9', word]);
      const result = await site.shell.run(command, { stdin: bytes });
      expect(result.stdout.equals(Buffer.concat([Buffer.from(word), bytes]))).toBe(true);
      expect(result.exitCode).toBe(9);

      await site.scheduler.terminate(job.id);
      await untilOutput(job, "stopped");
      await untilJob(site, job, { state: { phase: "ended", stopping: false } });
      await site.scheduler.terminate(job.id);
      await site.scheduler.cancel([job.id]);
    });

    test("a queued job shows its reason to its owner alone, and is cancelled by tag", async ({ onTestFinished }) => {
      const [site, other] = [sites[name], await labSite(name)];
      onTestFinished(() => other.close());
      const job = await site.submit("true", { request: { directives: [NEVER[name]] } });
      await other.scheduler.cancelByTag(job.allocationId);
      expect(await other.scheduler.query()).toEqual([]);
      await untilJob(site, job, { state: { phase: "queued", reason: name === "slurm" ? "BeginTime" : "Idle" } });
      await site.scheduler.terminate(job.id);
      await site.scheduler.cancelByTag(job.allocationId);
      await untilJob(site, job, { state: { reason: "JobCancelled" } });
    });

    test("an exit is reported with its code, and an invalid request in the scheduler's words", async () => {
      const site = sites[name];
      const message = expect.stringContaining("exited with code 3");
      await untilJob(site, await site.submit("exit 3"), { state: { reason: "JobExited", message } });
      const invalid = {
        slurm: [
          ["--partition=nowhere", "invalid partition"],
          ["--no-such-option", "unrecognized"],
          ["--gres=gpu:99", "not available"],
        ],
        htcondor: [["rank = 1 +* 2", "Parse error"]],
      };
      for (const [directive, words] of invalid[name]) {
        const outcome = await site.submit("true", { request: { directives: [directive] } });
        expect(outcome).toMatchObject({ outcome: "invalid", message: expect.stringContaining(words) });
      }
    });
  });

  test("neither the account's variables nor an option without its value change a Slurm job's marker", async () => {
    const site = sites.slurm;
    const before = "export SBATCH_JOB_NAME=x SBATCH_OUTPUT=/dev/null SBATCH_ARRAY_INX=1-3 SBATCH_REQUEUE=1";
    const job = await site.submit("echo $SLURM_JOB_NAME", { before, request: { directives: ["--comment"] } });
    await untilOutput(job, job.allocationId);
    expect(await site.admin("scontrol", "show", "job", job.id)).toContain("Requeue=0");
  });

  test("HTCondor gets units, no wish to stream, and every condition of a directive", async () => {
    const site = sites.htcondor;
    const directives = [NEVER.htcondor, "periodic_remove = A", "periodic_remove = B"];
    const before = "export _CONDOR_SUBMIT_REQUEST_MISSING_UNITS=error";
    const job = await site.submit("true", { before, usesChirp: false, request: { diskMiB: 10, directives } });
    expect(
      await site.admin("condor_q", job.id, "-af:r", "StreamOut", "StreamErr", "WantIOProxy", "PeriodicRemove"),
    ).toBe("false false false (A) || (B)\n");
  });

  test("a Slurm controller that is down or draining means retry, and one that is silent means unknown", async (context) => {
    const site = sites.slurm;
    const silent = createServer((socket) => socket.resume().on("error", () => {})).listen(0, "127.0.0.1");
    context.onTestFinished(() => void silent.close());
    await once(silent, "listening");
    const controllerAt = (port) => ({
      before: `sed 's/^SlurmctldPort=.*/SlurmctldPort=${port}\\nMessageTimeout=2/' /etc/slurm/slurm.conf >conf; export SLURM_CONF=$PWD/conf`,
    });
    expect(await site.submit("true", controllerAt(await freePort()))).toMatchObject({ outcome: "retry" });
    expect(await site.submit("true", controllerAt(silent.address().port))).toMatchObject({ outcome: "unknown" });
    const partition = `drained${randomBytes(4).toString("hex")}`;
    await site.admin("scontrol", "create", `partitionname=${partition}`, "nodes=n1", "state=drain");
    context.onTestFinished(async () => void (await site.admin("scontrol", "delete", `partitionname=${partition}`)));
    expect(await site.submit("true", { request: { partition } })).toMatchObject({ outcome: "retry" });
  });

  test("a remote schedd takes spooled files, with a token that is read again when it changes", async (context) => {
    await startLab("htcondor");
    const dir = scratchDir(context);
    const issue = async (lifetime) => {
      const token = await runLab(
        "htcondor",
        "run",
        "condor_token_create",
        "-identity",
        "podlab@localhost",
        "-lifetime",
        lifetime,
      );
      await writeFile(`${dir}/token`, token);
    };
    const site = await labSite("htcondor", { remote: { ...SPOOLING.remote, tokenFile: `${dir}/token` } });
    context.onTestFinished(() => site.close());
    await writeFile(`${dir}/token`, "not.a.token\n");
    expect(await site.submit("true")).toMatchObject({ outcome: "retry" });
    await issue("1");
    await eventually(() => expect(site.scheduler.query()).rejects.toThrow("expired at"));
    await issue("600");

    const script = `mkdir out; cat input >out/copy
      $(/usr/bin/condor_config_val LIBEXEC)/condor_chirp set_job_attr PodferryStatus '"halfway"'
      until [ -e go ]; do sleep 0.2; done`;
    const job = await site.submit(script, { before: "echo sent >input", inputFiles: ["input"], outputFiles: ["out"] });
    await untilJob(site, job, { note: "halfway", state: { phase: "running" } });
    await untilReached(site, job, ["touch", "go"]);
    await untilJob(site, job, { state: { reason: "JobExited", needsCancel: true } });
    await site.scheduler.fetchOutput(job.id);
    expect(await output(job, "out/copy")).toBe("sent\n");
    await site.scheduler.cancel([job.id]);
    await eventually(async () => expect(await site.scheduler.history([job.id])).toMatchObject([{ note: "halfway" }]));
  });
});
