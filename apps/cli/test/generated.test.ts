import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { generatedFiles, ROOT } from "../scripts/generate.ts";

const files = await generatedFiles();

test.each(Object.keys(files))("%s follows the code (else run: pnpm generate)", (path) => {
  expect(readFileSync(new URL(path, ROOT), "utf8")).toBe(files[path]);
});

const accepts = new Ajv({ strict: false, validateFormats: false }).compile(JSON.parse(files["config.schema.json"]));

test.each([
  [{}, true],
  [{ backend: { launcher: "plain" }, node: { name: "a" } }, true],
  [{ backend: { type: "slurm", workDir: "/w" } }, true],
  [{ backend: { type: "./mine.js", anything: 1 } }, true],
  [{ backend: { type: "slurm" } }, false],
  [{ backend: { workDir: "/w" } }, false],
  [{ node: { nmae: "a" } }, false],
])("an editor takes %j for valid: %s", (config, isValid) => {
  expect(accepts(config)).toBe(isValid);
});
