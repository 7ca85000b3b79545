import { labAvailable, startLab } from "@podferry/lab";
import { runDoctor } from "@podferry/testkit/test-provider";
import { describe, expect, test } from "vitest";
import { dockerBackend } from "../src/index.ts";

async function doctor(config) {
  const host = (await startLab("docker"))("DOCKER_HOST");
  return Object.fromEntries((await runDoctor(dockerBackend, { host, ...config })).map((check) => [check.name, check]));
}

describe.runIf(labAvailable("doctor for Docker", "docker")).concurrent("doctor for Docker", () => {
  test("passes a working daemon", async () => {
    expect(Object.values(await doctor({})).map(({ result }) => result)).toEqual(Array(6).fill("ok"));
  });

  test("says what to fix", async () => {
    const failed = (fix) => ({ result: "failed", fix: expect.stringContaining(fix) });
    expect(await doctor({ host: "unix://missing.sock" })).toMatchObject({ "Docker daemon": failed("start Docker") });
    expect(await doctor({ network: "missing", sandboxImage: "127.0.0.1:24500/missing:1" })).toMatchObject({
      network: failed("backend.network"),
      "sandbox image": failed("backend.sandboxImage"),
    });
  });
});
