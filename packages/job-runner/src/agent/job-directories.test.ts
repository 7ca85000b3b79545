import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { JobDirectories } from "./job-directories.ts";

test("an unreadable usage file hides no other pod's figures", async () => {
  const root = mkdtempSync(join(tmpdir(), "agent-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const jobs = new JobDirectories(root);
  const usage = { uid: "sound", containers: [{ name: "app" }] };
  const files = {
    empty: "",
    torn: '{"version":1,"usa',
    hollow: '{"version":1}',
    newer: JSON.stringify({ version: 2, usage }),
    sound: JSON.stringify({ version: 1, usage }),
  };
  for (const [uid, text] of Object.entries(files)) {
    await jobs.create(uid);
    writeFileSync(jobs.pathOf(uid, "out", "usage.json"), text);
  }
  expect(await jobs.readUsage([...Object.keys(files), "absent"])).toEqual([usage]);
});
