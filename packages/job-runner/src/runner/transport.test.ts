import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { scratchDir } from "@podferry/testkit";
import { listenOnLoopback } from "@podferry/testkit/listening";
import { expect, test, vi } from "vitest";
import { transportOf } from "./transport.ts";

test("a proxy whose file commands are turned off counts as none", async (context) => {
  const dir = scratchDir(context);
  const starter = createServer((socket) => {
    socket.unref().on("data", (line) => socket.write(String(line).startsWith("cookie") ? "0\n" : "-8\n"));
  });
  writeFileSync(`${dir}/config`, `127.0.0.1 ${await listenOnLoopback(starter)} cookie`);
  vi.stubEnv("_CONDOR_CHIRP_CONFIG", `${dir}/config`);
  vi.spyOn(process, "cwd").mockReturnValue(dir);
  context.onTestFinished(() => {
    starter.close();
    vi.unstubAllEnvs().restoreAllMocks();
  });
  const claim = (kind) => transportOf(kind, "/jobs/uid").open("uid").claim();
  expect([await claim("transfer"), await claim("transfer")]).toEqual([true, false]);
  await expect(claim("chirp")).rejects.toThrow("set backend.chirp to false");
});
