import { labAvailable, publicBusybox, runLab, startLab } from "@podferry/lab";
import { eventually, shell } from "@podferry/testkit";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openRig } from "../test/support/rig.ts";
import { onHost, siteConfig } from "./support/site-backend.ts";

const SITE = { service: "site", instance: 4 };
const stops = (name) =>
  `trap 'sleep 1; cat /work/order; echo ${name} >>/work/order; exit 0' TERM; echo up; sleep 600 & wait`;
const volumeMounts = [{ name: "work", mountPath: "/work" }];
const SPEC = {
  terminationGracePeriodSeconds: 60,
  volumes: [{ name: "work", emptyDir: {} }],
  initContainers: [shell("sidecar", stops("sidecar"), { restartPolicy: "Always", volumeMounts })],
  containers: [
    shell("app", stops("app"), {
      volumeMounts,
      lifecycle: { preStop: { exec: { command: ["sh", "-c", "echo hook >/work/order"] } } },
    }),
  ],
};

describe
  .runIf(labAvailable("the early signal", "site", "images"))
  .concurrent("a job that Slurm is about to end", () => {
    let rig;
    beforeAll(async () => {
      const settings = { images: publicBusybox(await startLab("images")) };
      rig = await openRig("slurm", await siteConfig(SITE, { allowedAnnotations: ["directives"] }), { settings });
    });
    afterAll(() => rig.close().finally(() => runLab(SITE, "down")));

    async function start(directives) {
      const uid = await rig.create(SPEC, { metadata: { annotations: { "batch.podferry.io/directives": directives } } });
      await eventually(async () => expect(await rig.logs(uid)).toBe("up\n"));
      return uid;
    }
    const disruptionOf = ({ conditions }) => conditions.find(({ type }) => type === "DisruptionTarget");

    test("stops as for a delete, ahead of its time limit", async () => {
      const uid = await start("--time=1 --nodelist=c1");
      const status = await rig.ended(uid);
      expect(status).toMatchObject({ phase: "Failed", reason: "JobTimedOut" });
      expect(disruptionOf(status)).toBeUndefined();
      expect(await rig.logs(uid, "sidecar")).toBe("up\nhook\napp\n");
    });

    test("runs on if it is extended after the warning", async () => {
      const uid = await start("--time=1 --nodelist=c1");
      const extend =
        'scancel --batch --signal=USR2 "$1" && sleep 2 && scontrol update jobid="$1" TimeLimit=30 && sleep 60';
      await onHost(SITE, "ctl", extend, rig.report(uid).jobId);
      expect(await rig.logs(uid)).toBe("up\n");
      expect(rig.report(uid).status.phase).toBe("Running");
    });

    test("does the same in the grace time of a preemption, and is marked as disrupted", async () => {
      await onHost(SITE, "ctl", "scontrol update partition=grace GraceTime=60");
      const uid = await start("--partition=grace --nodelist=c2 --time=30");
      await runLab(SITE, "preempt", "c2");
      const status = await rig.ended(uid);
      expect(status).toMatchObject({ phase: "Failed", reason: "JobPreempted" });
      expect(disruptionOf(status)).toMatchObject({ status: "True", reason: "PreemptionByScheduler" });
      expect(await rig.logs(uid, "sidecar")).toBe("up\nhook\napp\n");
    });
  });
