import fc from "fast-check";
import { expect, test } from "vitest";
import { imageConfigOf } from "../config.ts";
import { choosePlatform, descriptorOf } from "./manifest.ts";
import { parseChallenge } from "./repository.ts";

const offer = (digit, os, architecture, variant) => ({
  digest: `sha256:${digit.repeat(64)}`,
  size: 1,
  platform: { os, architecture, variant },
});

test("an index gives the plain build for the architecture, or says what it has", () => {
  const offers = [
    offer("1", "unknown", "unknown"),
    offer("2", "windows", "amd64"),
    offer("3", "linux", "amd64", "v3"),
    offer("4", "linux", "amd64"),
  ];
  expect(choosePlatform(offers, "amd64").hash[0]).toBe("4");
  expect(() => choosePlatform(offers, "arm64")).toThrow(/linux\/arm64.*windows/);
});

test("a digest that could be a path is refused", () => {
  for (const digest of ["sha256:../../x", `sha256:${"a".repeat(64)}\n`, `sha512:${"a".repeat(64)}`])
    expect(() => descriptorOf({ digest, size: 1 })).toThrow("sha256 digest");
});

test("a challenge's parameters may be quoted, bare, and hold commas", () => {
  expect(parseChallenge('bearer Realm="https://a/b?c=d", scope="x:pull,push",service=y')).toEqual({
    scheme: "bearer",
    parameters: new Map(Object.entries({ realm: "https://a/b?c=d", scope: "x:pull,push", service: "y" })),
  });
});

test("any JSON gives a config of the right shape", () => {
  const keys = fc.constantFrom("Entrypoint", "Cmd", "Env", "User", "WorkingDir", "StopSignal", "Volumes");
  const property = fc.property(fc.oneof(fc.jsonValue(), fc.dictionary(keys, fc.jsonValue())), (value) => {
    expect(
      Object.values(imageConfigOf(value))
        .flat(2)
        .filter((leaf) => typeof leaf !== "string"),
    ).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
