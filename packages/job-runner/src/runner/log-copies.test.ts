import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SILENT_LOGGER } from "@podferry/core";
import { framedLog } from "@podferry/logs/framed-log";
import { readLog } from "@podferry/logs/read-log";
import { expect, onTestFinished, test } from "vitest";
import { localFiles } from "./job-files.ts";
import { copyingLogs } from "./log-copies.ts";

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
  const copying = copyingLogs(runtime, (podUid) => localFiles(join(dir, podUid)), SILENT_LOGGER);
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
