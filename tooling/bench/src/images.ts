// The lab's Python image on Slurm, beside Apptainer. An argument, `pull` or `numpy`, chooses one of the two.
import { rm } from "node:fs/promises";
import { runLab, startLab } from "@podferry/lab";
import { throughPodferry, withBatchProvider, withLogin } from "./batch-job.ts";
import { compare, elapsedMs } from "./measure.ts";

const NUMPY = "import numpy, time; print(time.time_ns())";

await runLab("images", "real");
const image = `${(await startLab("images"))("LAB_REGISTRY")}/lab/python:1`;
const isChosen = (name: string): boolean => process.argv.length <= 2 || process.argv.includes(name);

/** Between the two times that a job printed. */
function millisecondsIn({ output }: { readonly output: string }): number {
  const [from = "", to = ""] = output.trim().split("\n");
  return Number(BigInt(to) - BigInt(from)) / 1e6;
}

await withLogin("slurm", ({ login, workDir, ssh, bare }) =>
  withBatchProvider("slurm", { ssh: login, workDir }, async (rig) => {
    const [cache, sif] = [`${workDir}/apptainer`, `${workDir}/python.sif`];
    const apptainer = (words: string): Promise<unknown> =>
      ssh(`mkdir -p ${cache} && APPTAINER_CACHEDIR=${cache} apptainer --silent ${words}`);
    const fromNothing = async (dir: string, run: () => Promise<number>): Promise<number> => {
      await rm(dir, { recursive: true, force: true });
      return run();
    };
    const python = (code: string) => ({ name: "python", image, command: ["python", "-c", code] });

    if (isChosen("pull"))
      await compare({
        work: "First pull and start of the Python image",
        ours: {
          name: "a pod on Slurm",
          run: () =>
            fromNothing(`${workDir}/images`, async () => (await throughPodferry(rig, { containers: [python("")] })).ms),
        },
        beside: {
          name: "apptainer exec on the submit host",
          run: () =>
            fromNothing(cache, () => elapsedMs(() => apptainer(`exec --no-https docker://${image} python -c ""`))),
        },
        target: 0.2,
        rounds: 1,
      });
    if (!isChosen("numpy")) return;

    await apptainer(`pull --no-https ${sif} docker://${image}`);
    const exec = `apptainer --silent exec ${sif} python -c "${NUMPY}" >>output`;
    const clock = { name: "clock", image, command: ["date", "+%s%N"] };
    await compare({
      work: "import numpy within a job, mounts and start included",
      ours: {
        name: "podferry",
        run: async () =>
          millisecondsIn(await throughPodferry(rig, { initContainers: [clock], containers: [python(NUMPY)] })),
      },
      beside: { name: "apptainer exec", run: async () => millisecondsIn(await bare(["date +%s%N >output", exec])) },
      target: 1,
      rounds: 11,
    });
    await compare({
      work: "import numpy as a whole job",
      ours: {
        name: "podferry",
        run: async () => (await throughPodferry(rig, { containers: [python(NUMPY)] })).ms,
      },
      beside: { name: "a bare submit of apptainer exec", run: async () => (await bare([exec])).ms },
      target: 1,
      rounds: 21,
    });
  }),
);
