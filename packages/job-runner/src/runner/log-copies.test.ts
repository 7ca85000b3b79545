import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SILENT_LOGGER } from "@podferry/core";
import { framedLog } from "@podferry/logs/framed-log";
import { readLog } from "@podferry/logs/read-log";
import { expect, onTestFinished, test } from "vitest";
import { localFiles } from "./job-files.ts";
import { copyingLogs, PodLogs } from "./log-copies.ts";

test("each pod's log keeps its newest 50 MiB in the pod's own directory, and an old instance nothing", async () => {
  const dir = mkdtempSync(join(tmpdir(), "log-copies-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const [long, short] = ["long", "short"].map((podUid) => ({ podUid, container: "app", attempt: 1 }));
  const runtime = {
    wait: async () => ({ outcome: "exited" }),
    removeInstance: async () => {},
    async *logs({ podUid }) {
      for (let count = 0; podUid === "long" && count < 53; count++)
        yield { atMs: 1, data: Buffer.alloc(2 ** 20, "\n") };
      yield { atMs: 2, data: Buffer.from(`${podUid}\n`) };
    },
  };
  const tailOf = async (ref) => {
    const log = framedLog(join(dir, ref.podUid, "out"), ref, () => false);
    let text = "";
    for await (const { data } of readLog(log, { tailLines: 2 }, new AbortController().signal)) text += data;
    return text;
  };
  const logsOf = (podUid) => new PodLogs(localFiles(join(dir, podUid)), SILENT_LOGGER);
  const logs = { long: logsOf("long"), short: logsOf("short") };
  const copying = copyingLogs(runtime, (podUid) => logs[podUid]);
  for (const ref of [long, short]) {
    mkdirSync(join(dir, ref.podUid, "out"), { recursive: true });
    await copying.wait(ref);
  }
  expect(readdirSync(join(dir, "long/out"))).toHaveLength(51);
  expect(await tailOf(long)).toBe("\nlong\n");
  await copying.removeInstance(long);
  expect(readdirSync(join(dir, "long/out"))).toEqual([]);
  expect(await tailOf(short)).toBe("short\n");
});

test("output that a full quota refuses arrives later, whole and once, and the exit does not wait for it", async () => {
  const dir = mkdtempSync(join(tmpdir(), "log-copies-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  mkdirSync(join(dir, "out"));
  const ref = { podUid: "pod", container: "app", attempt: 0 };
  const lines = Array.from({ length: 3000 }, (_, index) => `${index} ${"x".repeat(500)}\n`);
  const runtime = {
    wait: async () => ({ outcome: "exited" }),
    async *logs() {
      for (const line of lines) yield { atMs: 1, data: Buffer.from(line) };
    },
  };
  const files = localFiles(dir);
  let isFull = true;
  async function append(name, data, at) {
    if (!isFull) return files.append(name, data, at);
    await files.append(name, data.subarray(0, 100), at);
    throw new Error("EDQUOT");
  }
  const logs = new PodLogs({ ...files, append }, SILENT_LOGGER);
  expect(await copyingLogs(runtime, () => logs).wait(ref)).toEqual({ outcome: "exited" });
  isFull = false;
  await logs.finish();
  let text = "";
  const copy = framedLog(join(dir, "out"), ref, () => false);
  for await (const { data } of readLog(copy, { follow: true }, new AbortController().signal)) text += data;
  expect(text === lines.join("")).toBe(true);
});
