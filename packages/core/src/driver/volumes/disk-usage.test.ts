import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { linkSync, mkdirSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@podferry/testkit";
import { expect, test } from "vitest";
import { diskUsage } from "./disk-usage.ts";

const MIB = 2 ** 20;
const measure = (dir) => diskUsage(dir, new AbortController().signal);
const wholeMiB = async (dir) => Math.floor((await measure(dir)).bytes / MIB);

test("links, second names and holes take no room", async () => {
  const [dir, outside] = [scratchDir(), scratchDir()];
  mkdirSync(join(dir, "sub"));
  for (const parent of [dir, outside]) writeFileSync(join(parent, "file"), randomBytes(MIB));
  linkSync(join(dir, "file"), join(dir, "sub/again"));
  symlinkSync(outside, join(dir, "to-directory"));
  symlinkSync(join(outside, "file"), join(dir, "to-file"));
  writeFileSync(join(dir, "sparse"), "");
  truncateSync(join(dir, "sparse"), 100 * MIB);
  expect(await wholeMiB(dir)).toBe(1);
});

test("a name that is not UTF-8, or a path longer than the kernel takes, hides nothing", async ({ onTestFinished }) => {
  const dir = join(scratchDir(), "é");
  mkdirSync(dir);
  onTestFinished(() => void execFileSync("rm", ["-r", dir]));
  writeFileSync(Buffer.concat([Buffer.from(`${dir}/`), Buffer.from([0xff])]), randomBytes(MIB));
  const script = 'for i in $(seq 20); do mkdir "$0" && cd -P "$0"; done; cat >file';
  execFileSync("bash", ["-c", script, "x".repeat(250)], { cwd: dir, input: randomBytes(MIB) });
  expect(await wholeMiB(dir)).toBe(2);
});

test("every file of a large directory counts", async () => {
  const dir = scratchDir();
  for (let index = 0; index < 192; index++) writeFileSync(join(dir, String(index)), randomBytes(MIB / 64));
  expect(await wholeMiB(dir)).toBe(3);
});

test("a volume that is gone uses nothing", async () => {
  expect(await measure(join(scratchDir(), "gone"))).toEqual({ bytes: 0, isWhole: true });
});
