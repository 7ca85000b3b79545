import { randomUUID } from "node:crypto";
import { runLab } from "@podferry/lab";
import { htcondorScheduler } from "../../src/schedulers/htcondor.ts";
import { slurmScheduler } from "../../src/schedulers/slurm.ts";
import { openShell } from "../../src/ssh/open-shell.ts";
import { upload } from "../../src/ssh/upload.ts";
import { BACKENDS, labConfig } from "./lab-backend.ts";

/** A work directory and an owner of its own at one of the lab's schedulers. */
export async function labSite(name, settings = {}) {
  const ownerId = randomUUID();
  const raw = await labConfig(name, settings);
  const config = BACKENDS[name].configSchema.parse({ ...raw, workDir: `${raw.workDir}-${ownerId}` });
  const context = { ownerId, resolvePath: (path) => path };
  const shell = openShell(config.ssh, context);
  const scheduler =
    name === "slurm" ? slurmScheduler(shell, config, ownerId) : htcondorScheduler(shell, config, context);
  return {
    config,
    shell,
    scheduler,
    admin: (...command) => runLab(name, "run", ...command),
    async submit(script, { request, before = "", ...spec } = {}) {
      const allocationId = randomUUID();
      const dir = `${config.workDir}/${allocationId}`;
      const job = {
        allocationId,
        dir,
        script,
        graceSeconds: 5,
        usesChirp: true,
        request: { cpus: 1, gpus: 0, directives: [], ...request },
        ...spec,
      };
      const { files, command } = scheduler.render(job);
      await Promise.all(Object.entries(files).map(([file, text]) => upload(shell, `${dir}/${file}`, text)));
      await scheduler.prepare();
      return {
        allocationId,
        dir,
        ...scheduler.readSubmit(await shell.run(`cd "$1"; ${before}\n${command}`, { args: [dir] })),
      };
    },
    async close() {
      await scheduler.cancel((await scheduler.query()).map((job) => job.id));
      await shell.run(`rm -rf "$1"`, { args: [config.workDir] });
      await shell.close();
    },
  };
}
