import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { PullRecords } from "./pull-records.ts";

test("an image is for all until a credential pulls it, and again once none is needed", async () => {
  const dir = await mkdtemp(join(tmpdir(), "podferry-pulls-"));
  onTestFinished(() => rm(dir, { recursive: true }));
  const records = new PullRecords(dir);
  const image = { Id: "sha256:1", RepoDigests: [`team/app@sha256:${"0".repeat(64)}`] };
  const [right, wrong] = ["right", "wrong"].map((password) => ({ username: "user", password }));
  const served = () => Promise.all([[], [wrong], [wrong, right]].map((logins) => records.allows(image, logins)));

  await records.intend("team/other:1");
  expect(await served()).toEqual([true, true, true]);
  const withdraw = await records.intend("docker.io/team/app:1");
  expect(await served()).toEqual([false, false, false]);
  await records.record(image, right);
  await withdraw();
  expect(await served()).toEqual([false, false, true]);
  await records.record(image, undefined);
  expect(await served()).toEqual([true, true, true]);
});
