import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { labAvailable, runLab, startLab } from "@podferry/lab";
import { shell } from "@podferry/testkit";
import { defaultedPod } from "@podferry/testkit/test-provider";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { labConfig } from "./support/lab-backend.ts";
import { openRig } from "./support/rig.ts";

describe
  .runIf(labAvailable("job annotations", "slurm", "images"))
  .concurrent("a manifest written for interLink", () => {
    let rig;
    let registry;
    beforeAll(async () => {
      registry = (await startLab("images"))("LAB_REGISTRY");
      const config = await labConfig("slurm", {
        launcher: "apptainer",
        apptainer: { insecureRegistries: [registry] },
        presets: { big: { cpus: 3, account: "physics" } },
        allowedAnnotations: ["preset", "directives", "pre-exec", "image-root", "apptainer-options", "apptainer-mounts"],
      });
      rig = await openRig("slurm", config);
    });
    afterAll(() => rig.close());

    test("runs with all of its annotations, whose text reaches no shell on the login node", async (context) => {
      const dir = `${rig.config.workDir}-${randomUUID()}`;
      context.onTestFinished(() =>
        Promise.all([dir, `${dir}.ran`].map((path) => rm(path, { recursive: true, force: true }))),
      );
      const comment = `$(touch ${dir}.ran) \`touch ${dir}.ran\` "100%j" é`;
      const annotations = {
        "slurm-job.vk.io/flavor": "big",
        "slurm-job.vk.io/flags": `--job-name=mine -o /dev/null -t 7 --mem-per-cpu=200 --comment='${comment}'`,
        "slurm-job.vk.io/pre-exec": `mkdir ${dir} && echo "job $SLURM_JOB_ID" >${dir}/made`,
        "slurm-job.vk.io/image-root": `docker://${registry}/`,
        "slurm-job.vk.io/singularity-options": "--hostname chosen",
        "slurm-job.vk.io/singularity-mounts": `--bind ${dir}:/data`,
      };
      const uid = await rig.create("cat /data/made; hostname", { metadata: { annotations } });
      expect(await rig.ended(uid)).toMatchObject({ phase: "Succeeded" });
      const { jobId } = rig.report(uid);
      expect(await rig.logs(uid)).toBe(`job ${jobId}\nchosen\n`);
      const granted = await runLab("slurm", "run", "squeue", "-h", "-t", "all", "-j", jobId, "-o", "%C %a %l %k");
      expect(granted).toBe(`3 physics 7:00 ${comment}\n`);
      expect(existsSync(`${dir}.ran`)).toBe(false);
    });

    test("takes a docker:// image, and fails with the scheduler's words on an invalid flag", async () => {
      const spec = { containers: [shell("app", "true", { image: `docker://${registry}/busybox:1.36` })] };
      const valid = await rig.create(spec);
      const invalid = await rig.create(spec, { metadata: { annotations: { "slurm-job.vk.io/flags": "-p nowhere" } } });
      expect(await rig.ended(valid)).toMatchObject({ phase: "Succeeded" });
      expect(await rig.ended(invalid)).toMatchObject({
        phase: "Failed",
        message: expect.stringContaining("invalid partition"),
      });
    });

    test("is refused by name for an annotation that the config does not allow", async () => {
      const { refusals } = await rig.provider.create({
        pod: defaultedPod("true", { annotations: { "batch.podferry.io/account": "a" } }),
      });
      expect(refusals).toMatchObject([{ field: 'metadata.annotations["batch.podferry.io/account"]' }]);
    });
  });
