import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { parseOciConfig } from "./image-config.ts";
import { readSif } from "./sif.ts";

test.each([
  ["SIGQUIT", "SIGQUIT"],
  ["usr1", "SIGUSR1"],
  ["37", 37],
  ["SIGNOTHING", undefined],
])("stop signal %s is %s", (StopSignal, expected) => {
  expect(parseOciConfig(JSON.stringify({ StopSignal })).stopSignal).toBe(expected);
});

test("any JSON gives a usable configuration", () => {
  const config = fc.dictionary(fc.constantFrom("Entrypoint", "Cmd", "Env", "WorkingDir", "StopSignal"), fc.jsonValue());
  fc.assert(
    fc.property(fc.oneof(config, fc.jsonValue()), (value) => {
      const { entrypoint, cmd, env } = parseOciConfig(JSON.stringify(value));
      expect([...entrypoint, ...cmd, ...Object.values(env)].filter((word) => typeof word !== "string")).toEqual([]);
    }),
    { seed: 1 },
  );
});

test("a damaged SIF is read or refused by name", async () => {
  const dir = mkdtempSync(join(tmpdir(), "podferry-sif-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const path = join(dir, "image.sif");
  await fc.assert(
    fc.asyncProperty(fc.uint8Array({ maxLength: 200, size: "max" }), async (bytes) => {
      writeFileSync(path, Buffer.concat([Buffer.alloc(32), Buffer.from("SIF_MAGIC\0"), bytes]));
      const outcome = await readSif(path).then(({ id }) => id, String);
      expect(outcome).toMatch(/^[0-9a-f]{32}$|image\.sif is not a SIF image$/);
    }),
    { seed: 1 },
  );
});
