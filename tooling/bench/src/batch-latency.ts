// Arguments, such as `slurm image`, choose among the cases.
import { runLab, startLab } from "@podferry/lab";
import { type Scheduler, throughPodferry, withBatchProvider, withLogin } from "./batch-job.ts";
import { compare } from "./measure.ts";

const INIT = ["init-1", "init-2"];
const APPS = ["app-1", "app-2", "app-3"];

const images = await startLab("images");
const sif = images("LAB_BUSYBOX_SIF");
const apptainer = (options: string): string => `apptainer --silent exec ${options} ${sif} true`;

/** `command` is the bare job's. A pod's containers always have a writable root, which Apptainer is slow to mount. */
const CASES = {
  image: { launcher: "auto", image: `${images("LAB_REGISTRY")}/busybox:1.36`, command: "/bin/true" },
  plain: { launcher: "plain", image: sif, command: "/bin/true" },
  apptainer: { launcher: "apptainer", image: sif, command: apptainer("--containall --overlay $(mktemp -dp .)") },
  "apptainer-read-only": { launcher: "apptainer", image: sif, command: apptainer("--containall") },
};

/**
 * By default HTCondor matches a job as it arrives. With the lab's cycle of one second, half of all jobs wait a second
 * more, and each side's median falls on either half by chance.
 */
async function setNegotiation(timing: "default" | "lab"): Promise<void> {
  const file = "/etc/condor/config.d/60-bench.conf";
  const change = timing === "lab" ? `rm -f ${file}` : `echo 'NEGOTIATOR_INTERVAL = 60' >${file}`;
  await runLab("htcondor", "run", "sh", "-ec", `${change}; condor_reconfig -daemon negotiator`);
}

async function measure(
  scheduler: Scheduler,
  name: string,
  { launcher, image, command }: typeof CASES.plain,
): Promise<void> {
  const instant = (container: string) => ({ name: container, image, command: ["true"] });
  const spec = { initContainers: INIT.map(instant), containers: APPS.map(instant) };
  const lines = [...INIT.map(() => command), ...APPS.map(() => `${command} &`), "wait"];
  await withLogin(scheduler, async ({ login, workDir, bare }) => {
    try {
      if (scheduler === "htcondor") await setNegotiation("default");
      await withBatchProvider(scheduler, { ssh: login, workDir, launcher }, (rig) =>
        compare({
          work: `a pod of two init and three instant app containers on ${scheduler}, ${name}`,
          ours: { name: "podferry", run: async () => (await throughPodferry(rig, spec)).ms },
          beside: { name: "bare submit", run: async () => (await bare(lines)).ms },
          target: 1.5,
          rounds: 21,
        }),
      );
    } finally {
      if (scheduler === "htcondor") await setNegotiation("lab");
    }
  });
}

for (const scheduler of ["slurm", "htcondor"] as const) {
  for (const [name, sides] of Object.entries(CASES)) {
    if (process.argv.slice(2).every((word) => word === scheduler || word === name))
      await measure(scheduler, name, sides);
  }
}
