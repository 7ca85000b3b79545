import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DEFAULT_SETTINGS, SILENT_LOGGER } from "@podferry/core";
import { labAvailable, startLab } from "@podferry/lab";
import { withBackendContext } from "@podferry/provider-kit";
import { describe, expect, test } from "vitest";
import { configSchema } from "../src/config.ts";
import { dockerBackend } from "../src/index.ts";

async function doctor(config) {
  const stateDir = await mkdtemp(join(tmpdir(), "podferry-doctor-"));
  const host = (await startLab("docker"))("DOCKER_HOST");
  const checks = {};
  await withBackendContext(
    { stateDir, settings: DEFAULT_SETTINGS, log: SILENT_LOGGER, servesOthers: false },
    async (context) => {
      for await (const check of dockerBackend.doctor(configSchema.parse({ host, ...config }), context))
        checks[check.name] = check;
    },
  );
  await rm(stateDir, { recursive: true });
  return checks;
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
