import { existsSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { IS_FULL_MATRIX } from "@podferry/testkit/matrix";
import { expect, test } from "vitest";
import { becomeUser, WITH_SUBORDINATE_IDS } from "./support/accounts.ts";
import { lab } from "./support/available.ts";
import { nativeSuites, openNative } from "./support/native-cases.ts";

becomeUser(WITH_SUBORDINATE_IDS);

// conformance-subordinate-ids.test.ts has the cases in which real ids differ.
if (IS_FULL_MATRIX) nativeSuites();

test.runIf(lab)("files of other users are real, and can be measured and removed", async (context) => {
  const rig = await openNative(context);
  const volume = rig.volume("/data");
  const script =
    "mkdir -m 700 /data/db; head -c 3000000 /dev/urandom >/data/db/file; chown -R 70:71 /data/db; stat -c %u:%g /data/db";
  expect((await rig.run(script, { mounts: [volume] })).log).toBe("70:71\n");
  expect(statSync(join(volume.source, "db")).uid).toBeGreaterThanOrEqual(100_000);
  expect(await rig.runtime.measureDirectory(volume.source)).toBeGreaterThanOrEqual(3_000_000);
  await rig.runtime.emptyDirectory(volume.source);
  expect(existsSync(volume.source)).toBe(false);
});

test.runIf(lab)("in a job, a memory volume can be given to a group, measured and removed", async (context) => {
  const rig = await openNative(context, { inJob: true });
  const source = join(rig.runtime.memoryDir, "data");
  mkdirSync(source);
  await rig.runtime.changeGroup([source], 3000);
  const script =
    "stat -c %g /data; mkdir -m 700 /data/db; head -c 100000 /dev/zero >/data/db/file; chown -R 70 /data/db";
  expect((await rig.run(script, { mounts: [{ source, target: "/data", readOnly: false }] })).log).toBe("3000\n");
  expect(await rig.runtime.measureDirectory(source)).toBeGreaterThanOrEqual(100_000);
  await rig.runtime.emptyDirectory(source);
  expect(existsSync(source)).toBe(false);
});
