import { labAvailable, runLab, startLab } from "@podferry/lab";
import { eventually, shell } from "@podferry/testkit";
import { inFullMatrix } from "@podferry/testkit/matrix";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { labConfig } from "./support/lab-backend.ts";
import { openRig } from "./support/rig.ts";

const isAvailable = labAvailable("containers in jobs", "slurm", "htcondor", "images");

const SITES = [
  ["slurm", "auto"],
  ["htcondor", "apptainer"],
  ...inFullMatrix(["slurm", "apptainer"], ["htcondor", "auto"]),
];

describe.runIf(isAvailable).concurrent.each(SITES)("a container on %s under launcher %s", (name, launcher) => {
  let rig;
  let images;
  let siteDir;
  beforeAll(async () => {
    images = await startLab("images");
    const lab = await startLab(name);
    siteDir = `${lab(name === "slurm" ? "LAB_SSH_WORKDIR" : "LAB_SSH_SHARED_WORKDIR")}/${crypto.randomUUID()}`;
    const prepare = 'install -d -o podlab "$1" "$1/claim" "$1/software" && echo v1 >"$1/software/tool"';
    await runLab(name, "run", "sh", "-c", prepare, "sh", siteDir);
    const config = await labConfig(name, {
      launcher,
      presets: { gpu: { gpus: 1 } },
      hostDirectories: [`${siteDir}/software`],
    });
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

  test("gets a GPU of its own, or none", async () => {
    const image = `${images("LAB_REGISTRY")}/busybox:1.36`;
    const resources = { limits: { "nvidia.com/gpu": "1" } };
    const containers = ["a", "b", "none"].map((container) =>
      shell(container, "echo $CUDA_VISIBLE_DEVICES", { image, ...(container !== "none" && { resources }) }),
    );
    const uid = await rig.create({ containers });
    await rig.ended(uid);
    const [a, b, none] = await Promise.all(containers.map((container) => rig.logs(uid, container.name)));
    expect([[a, b].map((id) => id.replace("GPU-", "")).sort(), none]).toEqual([["0\n", "1\n"], "\n"]);
  });

  test.runIf(name === "slurm")("gets the GPU that only a preset asked for", async () => {
    const uid = await rig.create(
      { containers: [shell("app", "echo $CUDA_VISIBLE_DEVICES", { image: images("LAB_BUSYBOX_DIR") })] },
      { metadata: { annotations: { "batch.podferry.io/preset": "gpu" } } },
    );
    await rig.ended(uid);
    expect(await rig.logs(uid)).toMatch(/^[01]\n$/);
  });

  test.runIf(name === "slurm").for(["pulled", "SIF"])("keeps a %s root through scancel's SIGTERM", async (kind) => {
    const image = kind === "SIF" ? images("LAB_BUSYBOX_SIF") : `${images("LAB_REGISTRY")}/busybox:1.36`;
    // The handler reads files that nothing has read before, which only a living root can serve.
    const script = "trap 'sleep 1; wc -l </etc/group; exit 0' TERM; echo up; while :; do sleep 0.1; done";
    const uid = await rig.create({ containers: [shell("app", script, { image })] });
    const { jobId } = await rig.running(uid);
    await eventually(async () => expect(await rig.logs(uid)).toBe("up\n"));
    const servers = await runLab(
      name,
      "run",
      "sh",
      "-c",
      'for pid in $(pgrep squashfuse); do grep -l "$0" /proc/$pid/mountinfo; done; :',
      uid,
    );
    expect(servers !== "").toBe(launcher === "auto");
    await runLab(name, "run", "scancel", jobId);
    await rig.ended(uid);
    expect(await rig.logs(uid)).toMatch(/^[1-9]$/m);
  });

  test("from a directory, writes a claim, reads a host directory, and is warned of runAsUser only under Apptainer", async () => {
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
    expect(events.filter(({ message }) => message.includes("securityContext.runAsUser"))).toHaveLength(
      launcher === "auto" ? 0 : 1,
    );
  });
});
