import { labAvailable } from "@podferry/lab";
import { shell } from "@podferry/testkit";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { labConfig } from "./support/lab-backend.ts";
import { openRig } from "./support/rig.ts";

describe.runIf(labAvailable("limits in a job", "slurm", "htcondor")).concurrent("limits in a job", () => {
  describe.for(["slurm", "htcondor"])("on %s", (name) => {
    let rig;
    beforeAll(async () => {
      rig = await openRig(name, await labConfig(name));
    });
    afterAll(() => rig.close());

    test("a container may use memory beyond its request, up to its limit", async () => {
      const resources = { requests: { memory: "128Mi" }, limits: { memory: "1Gi" } };
      // The lab's schedulers poll, so the memory is held, in a write that nobody reads, until they have looked.
      const script = "dd if=/dev/zero bs=400M count=1 2>/dev/null | sleep 15; echo done";
      const uid = await rig.create({ containers: [shell("app", script, { resources })] });
      const status = await rig.ended(uid);
      expect(status.phase, status.message).toBe("Succeeded");
      expect(await rig.logs(uid)).toBe("done\n");
    });

    test("a memory-backed emptyDir over its sizeLimit evicts the pod", async () => {
      const volumeMounts = [{ name: "data", mountPath: "/data" }];
      const uid = await rig.create({
        volumes: [{ name: "data", emptyDir: { medium: "Memory", sizeLimit: "1Mi" } }],
        containers: [shell("app", "head -c 2000000 /dev/zero >/data/file; sleep 600", { volumeMounts })],
      });
      const message = 'Usage of EmptyDir volume "data" exceeds the limit "1Mi". ';
      expect(await rig.ended(uid)).toMatchObject({ phase: "Failed", reason: "Evicted", message });
    });
  });
});
