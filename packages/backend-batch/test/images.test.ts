import { createHash, randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { busyboxLayer, file, guardedRegistry, labAvailable, pushImage, runLab, startLab } from "@podferry/lab";
import { eventually, shell } from "@podferry/testkit";
import { beforeAll, describe, expect, test } from "vitest";
import { labConfig } from "./support/lab-backend.ts";
import { openRig } from "./support/rig.ts";

describe.runIf(labAvailable("site images", "slurm", "htcondor", "images")).concurrent("site images", () => {
  let lab;
  beforeAll(async () => {
    lab = await startLab("images");
  });

  /** With a cache of its own. */
  async function site({ onTestFinished }, { apptainer, ...more } = {}, name = "slurm") {
    const config = await labConfig(name, { launcher: "auto", ...more });
    const imageDir = `${config.workDir}-${randomUUID()}`;
    const rig = await openRig(name, { ...config, apptainer: { imageDir, ...apptainer } });
    onTestFinished(() => rig.close().then(() => runLab(name, "run", "rm", "-rf", imageDir)));
    const cached = (suffix) => readdirSync(imageDir, { recursive: true }).filter((path) => path.endsWith(suffix));
    return { rig, imageDir, cached };
  }

  async function push(text) {
    const layers = [await busyboxLayer(lab("LAB_BUSYBOX_DIR")), [file("own", text)]];
    return pushImage(lab("LAB_REGISTRY"), `site-${randomUUID()}:1`, { layers });
  }

  const waitingIn = async (rig, uid) =>
    (await rig.when(uid, ({ status }) => /^Err/.test(status.containerStatuses[0].state.waiting?.reason))).status
      .containerStatuses[0].state.waiting;

  test("a private image is a few files, serves only its credential, and its secret is kept nowhere", async (context) => {
    const credential = { username: "robot", password: `it's "$(id)" \\ é ${randomUUID()}` };
    const registry = await guardedRegistry(lab("LAB_REGISTRY"), credential);
    context.onTestFinished(registry.close);
    const { rig, imageDir, cached } = await site(context);
    const { name, digest } = await push("private");
    const image = name.replace(lab("LAB_REGISTRY"), registry.host);
    const login = Buffer.from(JSON.stringify({ auths: { [registry.host]: credential } })).toString("base64");
    const secrets = [{ metadata: { name: "login" }, data: { ".dockerconfigjson": login } }];
    const containers = [shell("app", "cat /own", { image, imagePullPolicy: "IfNotPresent" })];

    const allowed = await rig.create({ containers, imagePullSecrets: [{ name: "login" }] }, { secrets });
    expect((await rig.ended(allowed)).containerStatuses[0].imageID).toBe(`${image.replace(/:1$/, "")}@${digest}`);
    expect(await rig.logs(allowed)).toBe("private");
    expect([cached(".squashfs").length, cached("").length < 20]).toEqual([2, true]);

    expect((await waitingIn(rig, await rig.create({ containers }))).message).toContain("authentication required");
    const found = await runLab(
      "slurm",
      "run",
      "sh",
      "-c",
      'grep -rlF "$0" "$@"; :',
      credential.password,
      imageDir,
      rig.config.workDir,
    );
    expect(found).toBe("");
  });

  test("the cache is pruned, but not under a pod", async (context) => {
    const { rig, cached } = await site(context, { imageCache: { maxGiB: 1e-6 } });
    const [kept, ...others] = await Promise.all(["kept", "a", "b"].map(push));
    const running = await rig.create({ containers: [shell("app", "sleep 600", { image: kept.name })] });
    await rig.running(running);
    await rig.ended(await rig.create({ containers: [shell("app", "true", { image: others[0].name })] }));
    await eventually(async () => {
      await rig.ended(
        await rig.create({ containers: [shell("app", "true", { image: others[1].name, imagePullPolicy: "Always" })] }),
      );
      expect(
        cached(".image")
          .map((path) => path.slice(-70, -6))
          .sort(),
      ).toEqual([kept, others[1]].map(({ digest }) => digest.slice(7)).sort());
    });
    expect((await rig.exec(running, ["cat", "/own"])).stdout).toBe("kept");
  });

  test.for(["slurm", "htcondor"])("%s needs neither Apptainer nor squashfs tools", async (name, context) => {
    const { rig, cached } = await site(context, { apptainer: { path: "/no/apptainer" } }, name);
    const uid = await rig.create({ containers: [shell("app", "cat /own", { image: (await push("alone")).name })] });
    await rig.ended(uid);
    expect([await rig.logs(uid), cached(".layer").length]).toEqual(["alone", 2]);
  });

  test("a SIF that format 1 cached still serves its name", async (context) => {
    const { rig, imageDir } = await site(context);
    const [name, digest] = ["unreachable.invalid/old:1", "a".repeat(64)];
    const record = createHash("sha256").update(name).digest("hex");
    const script =
      'install -d -o podlab "$0" "$0/$1" "$0/$1/names"; cp "$2" "$0/$1/$3.sif"; printf "1 $3\\n\\n" >"$0/$1/names/$4"';
    const architecture = process.arch === "x64" ? "amd64" : "arm64";
    await runLab("slurm", "run", "sh", "-ec", script, imageDir, architecture, lab("LAB_BUSYBOX_SIF"), digest, record);
    const status = await rig.ended(await rig.create({ containers: [shell("app", "true", { image: name })] }));
    expect(status).toMatchObject({
      phase: "Succeeded",
      containerStatuses: [{ imageID: `unreachable.invalid/old@sha256:${digest}` }],
    });
  });

  test("a path is never the account's own files", async (context) => {
    const { rig } = await site(context);
    const reasons = {
      "/": "the account's own files",
      "/home": "the account's own files",
      "/etc": "not an unpacked image",
      "/no/$(such).sif": "does not exist",
    };
    for (const [image, reason] of Object.entries(reasons))
      expect(
        (await waitingIn(rig, await rig.create({ containers: [shell("app", "true", { image })] }))).message,
      ).toContain(reason);
  });
});
