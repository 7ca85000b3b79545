import { randomUUID } from "node:crypto";
import { directory, file, labAvailable, pushImage, startLab, symlink } from "@podferry/lab";
import { shell } from "@podferry/testkit";
import { expect, test } from "vitest";
import { labConfig } from "./support/lab-backend.ts";
import { openRig } from "./support/rig.ts";

test.runIf(labAvailable("image volumes", "slurm", "images"))(
  "an image volume is pulled, read-only, and leads nowhere else",
  async ({ onTestFinished }) => {
    const registry = (await startLab("images"))("LAB_REGISTRY");
    const layers = [
      [directory("model"), file("model/weights", "old\n"), symlink("out", "/etc")],
      [file("model/weights", "new\n")],
    ];
    const { name } = await pushImage(registry, `volume-${randomUUID()}:1`, { layers, config: {} });
    const rig = await openRig("slurm", await labConfig("slurm", { launcher: "auto" }));
    onTestFinished(() => rig.close());
    const create = (reference, subPath) => {
      const volumeMounts = [
        { name: "data", mountPath: "/all" },
        { name: "data", mountPath: "/part", subPath },
      ];
      const script = "cat /all/model/weights /part/weights; ! touch /all/x 2>/dev/null";
      const containers = [shell("app", script, { image: `${registry}/busybox:1.36`, volumeMounts })];
      return rig.create({ volumes: [{ name: "data", image: { reference } }], containers });
    };
    const [good, escaping, absent] = await Promise.all([
      create(name, "model"),
      create(name, "out"),
      create(`${name}0`, "model"),
    ]);
    expect([(await rig.ended(good)).phase, await rig.logs(good)]).toEqual(["Succeeded", "new\nnew\n"]);
    const waits = (uid, reason) =>
      rig.when(uid, ({ status }) => reason.test(status.containerStatuses[0].state.waiting?.reason));
    await Promise.all([waits(escaping, /CreateContainerConfigError/), waits(absent, /ImagePull/)]);
  },
);
