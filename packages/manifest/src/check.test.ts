import { MODELS } from "@podferry/core/spec";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fieldTable } from "../scripts/generate-fields.ts";
import { INVALID_PODS, podWith, VALID_PODS } from "../test/manifest-cases.ts";
import { checkConfigMap, checkPod, checkSecret } from "./check.ts";

const faultyFields = (result) => result.faults?.map(({ field }) => field) ?? [];

test.each(INVALID_PODS)("%s is faulty in %s", (field, changes) => {
  expect(faultyFields(checkPod(podWith(changes)))).toEqual([field]);
});

test.each(VALID_PODS)("%s is valid, and checking it again changes nothing", (changes) => {
  const result = checkPod(podWith(changes));
  expect(faultyFields(result)).toEqual([]);
  expect(checkPod(result.value)).toEqual(result);
});

test("an unknown volume source is kept when tolerated, and is not taken for an emptyDir", () => {
  const result = checkPod(podWith("volume: {future: {a: 1}}"), { tolerateUnknownFields: true });
  expect(result.value.spec.volumes).toEqual([{ name: "v", future: { a: 1 } }]);
});

test("a UID must be safe as a file name", () => {
  expect(faultyFields(checkPod(podWith("metadata: {uid: ../x}")))).toEqual(["metadata.uid"]);
});

test("stringData overrides data", () => {
  const { value } = checkSecret({ metadata: { name: "s" }, data: { a: "eA==", b: "eA==" }, stringData: { b: "y" } });
  expect(value.data).toEqual({ a: "eA==", b: "eQ==" });
});

test("a fault never quotes a secret's value", () => {
  for (const data of [{ key: "hunter2!" }, { key: 12345678 }]) {
    const result = checkSecret({ metadata: { name: "s" }, data });
    expect(faultyFields(result)).toEqual(["data.key"]);
    expect(JSON.stringify(result)).not.toContain(String(data.key));
  }
});

test.each(["..", "..data", "a/b", ""])("%j is no ConfigMap key", (key) => {
  expect(checkConfigMap({ metadata: { name: "c" }, data: { [key]: "" } }).outcome).toBe("invalid");
});

function replaced(value, steps, replacement) {
  const keys = value instanceof Object ? Object.keys(value) : [];
  if (keys.length === 0 || steps.length === 0) return replacement;
  const key = keys[steps[0] % keys.length];
  return Object.assign(structuredClone(value), { [key]: replaced(value[key], steps.slice(1), replacement) });
}

test("any JSON in any field gives a pod or faults, and never throws", () => {
  const pods = VALID_PODS.map((changes) => podWith(changes).spec);
  const property = fc.property(
    fc.constantFrom(...pods),
    fc.array(fc.nat(), { maxLength: 7 }),
    fc.jsonValue(),
    (spec, steps, json) => {
      const result = checkPod({ metadata: { name: "p" }, spec: replaced(spec, steps, json) });
      expect((result.faults ?? result.value.spec.containers).length).toBeGreaterThan(0);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("the field table is that of the installed Kubernetes models (else run: pnpm generate)", async () => {
  expect(MODELS).toEqual(JSON.parse(await fieldTable()));
});
