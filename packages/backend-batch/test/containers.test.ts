import { labAvailable, runLab, startLab } from "@podferry/lab";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { labConfig } from "./support/lab-backend.ts";
import { openRig, shell } from "./support/rig.ts";

const isAvailable = labAvailable("Apptainer containers in jobs", "slurm", "htcondor", "images");

describe.runIf(isAvailable).concurrent.each(["slurm", "htcondor"])("an Apptainer container on %s", (name) => {
  let rig;
  let images;
  let siteDir;
  beforeAll(async () => {
    images = await startLab("images");
    const lab = await startLab(name);
    siteDir = `${lab(name === "slurm" ? "LAB_SSH_WORKDIR" : "LAB_SSH_SHARED_WORKDIR")}/${crypto.randomUUID()}`;
    const prepare = 'install -d -o podlab "$1" "$1/claim" "$1/software" && echo v1 >"$1/software/tool"';
    await runLab(name, "run", "sh", "-c", prepare, "sh", siteDir);
    const config = await labConfig(name, { launcher: "apptainer", hostDirectories: [`${siteDir}/software`] });
    rig = await openRig(name, config, { settings: { volumes: { claims: { "default/data": `${siteDir}/claim` } } } });
  });
  afterAll(async () => {
    await rig?.close();
    await runLab(name, "run", "rm", "-r", siteDir);
  });

  async function run(script, more = {}, spec = {}) {
    const uid = await rig.create({
      containers: [shell("app", script, { image: images("LAB_BUSYBOX_SIF"), ...more })],
      ...spec,
    });
    const status = await rig.ended(uid);
    expect(status.phase, JSON.stringify(status)).toBe("Succeeded");
    return { output: await rig.logs(uid), events: rig.events(uid) };
  }

  test("is PID 1, can write its root and a large /tmp, and has no home of the account", async () => {
    const script =
      "echo $$$$; touch /etc/new; head -c 80000000 /dev/zero >/tmp/big && echo wrote; ls -A /home/podlab 2>/dev/null | wc -l";
    expect((await run(`set -e; ${script}`)).output).toBe("1\nwrote\n0\n");
  });

  test("sees the GPU that the scheduler gave the job", async () => {
    const { output } = await run('echo "gpu=$CUDA_VISIBLE_DEVICES"', {
      resources: { limits: { "nvidia.com/gpu": "1" } },
    });
    expect(output).toMatch(/^gpu=(GPU-)?[01]$/m);
  });

  test("from a directory, writes a claim, reads a host directory, and is warned of runAsUser", async () => {
    const volumes = [{ name: "data", persistentVolumeClaim: { claimName: "data" } }];
    const container = {
      image: images("LAB_BUSYBOX_DIR"),
      volumeMounts: [{ name: "data", mountPath: "/data" }],
      securityContext: { runAsUser: 4321 },
    };
    const { events } = await run(`cp ${siteDir}/software/tool /data && ! touch ${siteDir}/software/x`, container, {
      volumes,
    });
    expect(await runLab(name, "run", "cat", `${siteDir}/claim/tool`)).toBe("v1\n");
    expect(events.filter(({ message }) => message.includes("securityContext.runAsUser"))).toHaveLength(1);
  });
});
