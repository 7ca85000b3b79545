import { existsSync } from "node:fs";
import { labAvailable, startLab } from "@podferry/lab";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { podRuns } from "./support/pod-runs.ts";

describe.runIf(labAvailable("job annotations", "slurm", "images")).concurrent("a manifest written for interLink", () => {
  let runs;
  let registry;
  beforeAll(async () => {
    registry = (await startLab("images"))("LAB_REGISTRY");
    runs = await podRuns("slurm", {
      launcher: "apptainer",
      apptainer: { insecureRegistries: [registry] },
      presets: { big: { cpus: 3, account: "physics" } },
      allowedAnnotations: ["preset", "directives", "pre-exec", "image-root", "apptainer-options", "apptainer-mounts"],
    });
  });
  afterAll(() => runs.close());

  test("runs with all of its annotations, whose text reaches no shell on the login node", async () => {
    const { workDir } = runs.config;
    const comment = `$(touch ${workDir}/ran) \`touch ${workDir}/ran\` "100%j" é`;
    const { uid } = await runs.create(
      { image: "busybox:1.36", command: ["sh", "-c", "cat /data/made; hostname"] },
      {
        "slurm-job.vk.io/flavor": "big",
        "slurm-job.vk.io/flags": `--job-name=mine -o /dev/null -t 7 --mem-per-cpu=200 --comment='${comment}'`,
        "slurm-job.vk.io/pre-exec": `mkdir ${workDir}/data && echo "job $SLURM_JOB_ID" >${workDir}/data/made`,
        "slurm-job.vk.io/image-root": `docker://${registry}/`,
        "slurm-job.vk.io/singularity-options": "--hostname chosen",
        "slurm-job.vk.io/singularity-mounts": `--bind ${workDir}/data:/data`,
      },
    );
    const { jobId, status } = await runs.until(uid, () => false);
    expect(status).toMatchObject({ phase: "Succeeded" });
    expect(await runs.log(uid)).toBe(`job ${jobId}\nchosen\n`);
    expect(await runs.admin("squeue", "-h", "-t", "all", "-j", jobId, "-o", "%C %a %l %k")).toBe(`3 physics 7:00 ${comment}\n`);
    expect(existsSync(`${workDir}/ran`)).toBe(false);
  });

  test("takes a docker:// image, and fails with the scheduler's words on an invalid flag", async () => {
    const container = { image: `docker://${registry}/busybox:1.36`, command: ["true"] };
    const [valid, invalid] = await Promise.all([{}, { "slurm-job.vk.io/flags": "-p nowhere" }].map((more) => runs.create(container, more)));
    expect(await runs.ended(valid.uid)).toMatchObject({ phase: "Succeeded" });
    expect(await runs.ended(invalid.uid)).toMatchObject({ phase: "Failed", message: expect.stringContaining("invalid partition") });
  });

  test("is refused by name for an annotation that the config does not allow", async () => {
    const { refusals } = await runs.create({ command: ["true"] }, { "batch.podferry.io/account": "other" });
    expect(refusals).toMatchObject([{ field: 'metadata.annotations["batch.podferry.io/account"]' }]);
  });
});
