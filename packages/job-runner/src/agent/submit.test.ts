import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { localFiles } from "../runner/job-files.ts";
import { JobDirectories } from "./job-directories.ts";
import { submitOnce } from "./submit.ts";

const root = mkdtempSync(join(tmpdir(), "agent-"));
afterAll(() => rmSync(root, { recursive: true }));
const jobs = new JobDirectories(root);

test("requests for one attempt run one command, and all learn its outcome", async () => {
  await jobs.create("a");
  const request = { files: {}, command: "echo x >>runs; echo 7; echo oh >&2; exit 3", afterAttempt: 0 };
  const replies = await Promise.all([1, 2, 3].map(() => submitOnce(jobs.pathOf("a"), request)));
  replies.push(await submitOnce(jobs.pathOf("a"), request));
  expect(replies).toEqual(Array(4).fill({ attempt: 1, result: { exitCode: 3, stdout: "7\n", stderr: "oh\n" } }));
  expect(readFileSync(jobs.pathOf("a", "runs"), "utf8")).toBe("x\n");
});

test("refused attempts do not pile up", async () => {
  await jobs.create("b");
  for (const afterAttempt of [0, 1, 2, 3])
    await submitOnce(jobs.pathOf("b"), { files: {}, command: "false", afterAttempt });
  expect(readdirSync(jobs.pathOf("b")).sort()).toEqual(["out", "submit.3", "submit.4"]);
});

test("the run claim goes to whoever is first, for good", async () => {
  await Promise.all([jobs.create("early"), jobs.create("late")]);
  const claim = (uid) => localFiles(jobs.pathOf(uid)).createExclusively("run.claim");
  expect([await claim("early"), await jobs.revoke("early"), await claim("early")]).toEqual([true, false, false]);
  expect([await jobs.revoke("late"), await claim("late"), await jobs.revoke("late")]).toEqual([true, false, true]);
});

test.each(["..", "../x", "", ".bells", "a/b"])("the UID %j names no directory", (uid) => {
  expect(() => jobs.pathOf(uid)).toThrow("is not a pod UID");
});
