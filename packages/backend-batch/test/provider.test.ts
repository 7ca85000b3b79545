import { existsSync, readdirSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { DEFAULT_SETTINGS } from "@podferry/core";
import { labAvailable, runLab } from "@podferry/lab";
import { eventually, shell } from "@podferry/testkit";
import { FaultyLink } from "@podferry/testkit/faulty-link";
import { inFullMatrix } from "@podferry/testkit/matrix";
import { defaultedPod } from "@podferry/testkit/test-provider";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { labConfig, leftoversOf, SPOOLING } from "./support/lab-backend.ts";
import { openRig } from "./support/rig.ts";

const NEVER_STARTS = { slurm: "--begin=now+1hour", htcondor: "requirements = false" };
const STAY_QUEUED = { metadata: { annotations: { "batch.podferry.io/preset": "stuck" } } };
const UNTIL_TOLD = "echo up; until [ -e /tmp/go ]; do sleep 0.2; done; echo down";
const SECRET = "a-secret-that-must-not-stay";
const secrets = [{ metadata: { name: "s", namespace: "default" }, data: { key: btoa(SECRET) } }];
const fromSecret = { env: [{ name: "KEY", valueFrom: { secretKeyRef: { name: "s", key: "key" } } }] };

const SITES = [
  { title: "Slurm", name: "slurm", config: {} },
  ...inFullMatrix({ title: "HTCondor without a shared file system", name: "htcondor", config: {} }),
  { title: "HTCondor with spooling", name: "htcondor", config: SPOOLING },
];

describe.runIf(labAvailable("batch provider", "slurm", "htcondor")).concurrent("batch provider", () => {
  describe.each(SITES)("$title", ({ name, config }) => {
    let rig;
    let raw;
    beforeAll(async () => {
      raw = await labConfig(name, { ...config, presets: { stuck: { directives: [NEVER_STARTS[name]] } } });
      rig = await openRig(name, raw);
    });
    afterAll(() => rig?.close());

    /** Resolves the moment that the submit has made it. */
    const jobDirOf = (uid) => {
      const jobs = `${raw.workDir}/jobs`;
      const find = () =>
        readdirSync(jobs)
          .map((owner) => `${jobs}/${owner}/${uid}`)
          .find(existsSync) ?? expect.fail("no job directory");
      return vi.waitFor(find, { interval: 2, timeout: 120_000 });
    };
    const expectNothingLeft = async (uid) => {
      await rig.provider.forget(uid);
      await eventually(async () => expect(await leftoversOf(name, raw.workDir, uid)).toEqual([]));
    };
    const filesWithSecret = (uid) =>
      runLab(
        name,
        "run",
        "sh",
        "-c",
        'grep -rlF -e "$1" "$2"/jobs/*/"$3" "$4"; :',
        "sh",
        btoa(SECRET),
        raw.workDir,
        uid,
        `${rig.stateDir}/backend/pods/${uid}`,
      );

    test("a queued pod shows its job and the scheduler's reason, and a delete leaves nothing", async () => {
      const uid = await rig.create({ containers: [shell("app", "true", fromSecret)] }, { ...STAY_QUEUED, secrets });
      const { jobId, status } = await rig.when(uid, (report) => /BeginTime|Idle/.test(report.status.message));
      expect(status).toMatchObject({ phase: "Pending", reason: "JobQueued", message: expect.stringContaining(jobId) });
      expect(status.containerStatuses[0].state.waiting.reason).toBe("JobQueued");
      if (name === "slurm") await rig.when(uid, (report) => /expects it to start at 2\d+-/.test(report.status.message));
      expect(await filesWithSecret(uid)).toContain("desired.json");
      await rig.provider.delete(uid);
      expect((await rig.ended(uid)).phase).toBe("Failed");
      await eventually(async () => expect(await filesWithSecret(uid)).toBe(""));
      await expectNothingLeft(uid);
    });

    test("the deadline holds in the queue", async () => {
      const uid = await rig.create({ activeDeadlineSeconds: 5, containers: [shell("app", "true")] }, STAY_QUEUED);
      expect(await rig.ended(uid)).toMatchObject({ phase: "Failed", reason: "DeadlineExceeded" });
      await expectNothingLeft(uid);
    });

    test("status and logs are live, and more sessions work at once than sshd allows", async () => {
      const uid = await rig.create(UNTIL_TOLD);
      await rig.running(uid);
      await eventually(async () => expect(await rig.logs(uid)).toBe("up\n"));
      const followers = Array.from({ length: 12 }, () => rig.logs(uid, "app", { follow: true }));
      const bytes = Buffer.from(Array.from({ length: 3 * 2 ** 20 }, (_, index) => (index * 7) % 256));
      const cat = await rig.provider.exec({ uid, container: "app" }, ["cat"], { stdin: true, tty: false });
      cat.stdin.end(bytes);
      expect((await buffer(cat.stdout)).equals(bytes)).toBe(true);
      await rig.exec(uid, ["sh", "-c", "touch /tmp/go"]).catch(() => {});
      expect(await Promise.all(followers)).toEqual(Array(12).fill("up\ndown\n"));
      expect((await rig.ended(uid)).phase).toBe("Succeeded");
      expect(await rig.logs(uid, "app", { tailLines: 1 })).toBe("down\n");
    });

    test("a delete runs preStop, then waits for the container's own exit", async () => {
      const script = "trap 'sleep 1; cat /tmp/hook; exit 7' TERM; echo up; while :; do sleep 0.2; done";
      const lifecycle = { preStop: { exec: { command: ["sh", "-c", "echo hook ran >/tmp/hook"] } } };
      const spec = {
        terminationGracePeriodSeconds: 100,
        containers: [shell("app", script, { lifecycle, ...fromSecret })],
      };
      const uid = await rig.create(spec, { secrets });
      await rig.running(uid);
      await eventually(async () => expect(await rig.logs(uid)).toBe("up\n"));
      await rig.provider.delete(uid);
      expect((await rig.ended(uid)).containerStatuses[0].state.terminated.exitCode).toBe(7);
      expect(await rig.logs(uid)).toBe("up\nhook ran\n");
      await eventually(async () => expect(await filesWithSecret(uid)).toBe(""));
      await expectNothingLeft(uid);
    });

    test("a delete in the middle of the submit leaves nothing", async () => {
      const uid = await rig.create("sleep 600");
      await jobDirOf(uid);
      await rig.provider.delete(uid, { gracePeriodSeconds: 0 });
      expect((await rig.ended(uid)).phase).toBe("Failed");
      await expectNothingLeft(uid);
    });

    test("hostile text arrives byte for byte, and runs nothing on the submit host", async () => {
      const canary = `${raw.workDir}/canary-${crypto.randomUUID()}`;
      const text = `'"\n$(touch ${canary}) \`touch ${canary}\` %j $ENV(HOME) \\\n#SBATCH --hold\nqueue 2\né 日本 \\`;
      const env = [
        { name: "PLAIN", value: text },
        { name: "NOTE", valueFrom: { fieldRef: { fieldPath: "metadata.annotations['note']" } } },
      ];
      const command = ["sh", "-c", 'printf "%s|" "$0" "$PLAIN" "$NOTE"', text];
      const spec = { containers: [shell("app", "", { command, env })] };
      const uid = await rig.create(spec, { metadata: { annotations: { note: text } } });
      expect((await rig.ended(uid)).phase).toBe("Succeeded");
      expect(await rig.logs(uid)).toBe(`${text}|`.repeat(3));
      expect(existsSync(canary)).toBe(false);
    });

    test("a pod that ends while podferry is away keeps its exit codes and logs", async () => {
      const away = await openRig(name, raw);
      try {
        const uid = await away.create({ containers: [shell("ok", "sleep 2; echo fine"), shell("bad", "exit 3")] });
        await away.when(uid, ({ jobId }) => jobId);
        await away.provider.close();
        const isActive = (line) => /^job /.test(line) && !/ 4$/.test(line);
        await eventually(async () => expect((await leftoversOf(name, raw.workDir, uid)).filter(isActive)).toEqual([]));
        await away.open();
        const { phase, containerStatuses } = await away.ended(uid);
        const codes = Object.fromEntries(containerStatuses.map(({ name, state }) => [name, state.terminated.exitCode]));
        expect({ phase, codes }).toEqual({ phase: "Failed", codes: { ok: 0, bad: 3 } });
        expect(await away.logs(uid, "ok")).toBe("fine\n");
      } finally {
        await away.close();
      }
    });

    test("connections that are cut again and again run each pod once", async () => {
      const { link, ssh } = await FaultyLink.toSshd(raw.ssh, `${rig.stateDir}/known_hosts`);
      const cut = await openRig(name, { ...raw, ssh });
      try {
        const uids = [];
        for (const delayMs of [0, 10, 40]) {
          const uid = await cut.create("echo once");
          uids.push(uid);
          await jobDirOf(uid);
          await new Promise((resolve) => setTimeout(resolve, delayMs));
          link.cut();
        }
        for (const uid of uids) {
          expect((await cut.ended(uid)).phase).toBe("Succeeded");
          expect(await eventually(() => cut.logs(uid))).toBe("once\n");
          expect(readdirSync(await jobDirOf(uid)).filter((it) => /^submit/.test(it))).toEqual(["submit.1"]);
        }
        expect(link.dials).toBeGreaterThan(3);
      } finally {
        await cut.close().finally(() => link.close());
      }
    });
  });

  const withRig = async (name, config, use) => {
    const rig = await openRig(name, await labConfig(name, config));
    await use(rig).finally(() => rig.close());
  };

  test("HTCondor with a shared file system runs a pod", () =>
    withRig("htcondor", { sharedFileSystem: true }, async (rig) => {
      const uid = await rig.create("echo shared");
      expect((await rig.ended(uid)).phase).toBe("Succeeded");
      expect(await rig.logs(uid)).toBe("shared\n");
    }));

  test("where a site allows no way into a job, results arrive at the end and the capabilities say so", () =>
    withRig("htcondor", { chirp: false, reachIn: false }, async (rig) => {
      expect(rig.provider.capabilities.supports).not.toContain("liveLogs");
      const uid = await rig.create("echo at last; exit 4");
      await expect(rig.exec(uid, ["true"])).rejects.toMatchObject({
        kind: "unsupported",
        message: expect.stringContaining("reachIn"),
      });
      expect((await rig.ended(uid)).containerStatuses[0].state.terminated.exitCode).toBe(4);
      expect(await rig.logs(uid)).toBe("at last\n");
      const claims = await runLab("htcondor", "run", "sh", "-c", `ls ${rig.config.workDir}/jobs/*/${uid}`);
      expect(claims, "only chirp can write this").not.toContain("run.claim");
    }));

  test("without reaching in, a spooled job is deleted by the scheduler's signal, gracefully", () =>
    withRig("htcondor", { ...SPOOLING, reachIn: false }, async (rig) => {
      const readinessProbe = { exec: { command: ["test", "-e", "/tmp/up"] }, periodSeconds: 1, timeoutSeconds: 20 };
      const script = "trap 'echo stopped; exit 7' TERM; touch /tmp/up; while :; do sleep 0.2; done";
      const uid = await rig.create({ containers: [shell("app", script, { readinessProbe })] });
      await rig.when(uid, ({ status }) => status.containerStatuses[0].ready);
      await rig.provider.delete(uid);
      expect((await rig.ended(uid)).containerStatuses[0].state.terminated.exitCode).toBe(7);
      expect(await rig.logs(uid)).toBe("stopped\n");
      await rig.provider.forget(uid);
      await eventually(async () => expect(await leftoversOf("htcondor", rig.config.workDir, uid)).toEqual([]));
    }));

  test.for([
    ["condor_rm", { chirp: false }, "JobCancelled"],
    ["condor_hold", SPOOLING, "JobHeld"],
  ])("a job whose files travel with it returns its logs after %s", ([command, config, reason]) =>
    withRig("htcondor", config, async (rig) => {
      const mark = `${Math.random()}`.slice(2, 9);
      const uid = await rig.create(`trap exit TERM; echo up; sleep 600.${mark} & wait`);
      await eventually(() => runLab("htcondor", "run", "pgrep", "-fx", `sleep 600.${mark}`));
      await runLab("htcondor", "run", command, (await rig.when(uid, ({ jobId }) => jobId)).jobId);
      expect(await rig.ended(uid)).toMatchObject({ phase: "Failed", reason });
      expect(await rig.logs(uid)).toBe("up\n");
    }),
  );

  test("a spooled pod whose output cannot be fetched says so, waits, and can still be deleted", () => {
    const setup = `mkdir -p ~/offline-spool; PATH=~/offline-spool:$PATH; tool=~/offline-spool/condor_transfer_data
      [ -x $tool ] || { echo 'echo the spool is offline >&2; exit 1' >$tool; chmod +x $tool; }`;
    return withRig("htcondor", { ...SPOOLING, setup }, async (rig) => {
      const uid = await rig.create("exit 5");
      const warning = { reason: "OutputNotFetched", message: expect.stringContaining("the spool is offline") };
      await eventually(() => expect(rig.events(uid)).toContainEqual(expect.objectContaining(warning)));
      expect(rig.report(uid).status.phase).not.toBe("Failed");
      await rig.provider.delete(uid);
      expect((await rig.ended(uid)).containerStatuses[0].state.terminated.exitCode).toBe(5);
    });
  });

  test("an update reaches a spooled job", () =>
    withRig("htcondor", SPOOLING, async (rig) => {
      const items = [{ path: "go", fieldRef: { fieldPath: "metadata.annotations['go']" } }];
      const volumeMounts = [{ name: "info", mountPath: "/info" }];
      const containers = [shell("app", "until [ -s /info/go ]; do sleep 0.2; done", { volumeMounts })];
      const pod = defaultedPod({ volumes: [{ name: "info", downwardAPI: { items } }], containers });
      await rig.provider.create({ pod });
      await rig.running(pod.metadata.uid);
      await rig.provider.update({ pod: { ...pod, metadata: { ...pod.metadata, annotations: { go: "yes" } } } });
      expect((await rig.ended(pod.metadata.uid)).phase).toBe("Succeeded");
    }));

  test("a pod whose host path is missing on the compute node gives its job back", async () => {
    const settings = { security: { ...DEFAULT_SETTINGS.security, allowedHostPaths: ["/srv"] } };
    const rig = await openRig("slurm", await labConfig("slurm", { startTimeoutSeconds: 1 }), { settings });
    const volumes = [{ name: "v", hostPath: { path: "/srv/absent", type: "Directory" } }];
    const containers = [shell("app", "true", { volumeMounts: [{ name: "v", mountPath: "/v" }] })];
    const status = await rig
      .create({ volumes, containers })
      .then((uid) => rig.ended(uid))
      .finally(() => rig.close());
    expect(status).toMatchObject({ phase: "Failed", reason: "JobCouldNotStart" });
    expect(status.message).toContain("/srv/absent");
  });

  test("a request that the scheduler calls invalid fails the pod with its words", () =>
    withRig("slurm", { job: { partition: "nowhere" } }, async (rig) => {
      const status = await rig.ended(await rig.create("true"));
      expect(status.containerStatuses).toBeUndefined();
      expect(status).toMatchObject({
        phase: "Failed",
        reason: "JobRejected",
        message: expect.stringMatching(/invalid partition/i),
      });
    }));
});
