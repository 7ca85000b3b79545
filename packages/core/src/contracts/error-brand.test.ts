import { expect, test, vi } from "vitest";
import { ProviderError, SetupError } from "./index.ts";

test("errors from another copy of podferry are recognised, and no others", async () => {
  vi.resetModules();
  const copy = await import("./index.ts");
  expect(copy.SetupError).not.toBe(SetupError);
  class Narrower extends ProviderError {}
  const classesOf = (error) => [SetupError, ProviderError, Narrower].filter((each) => error instanceof each);

  expect(classesOf(new copy.SetupError("problem", "fix"))).toEqual([SetupError]);
  expect(classesOf(new copy.ProviderError("not-found", "gone"))).toEqual([ProviderError]);
  expect(classesOf(new Narrower("not-found", "gone"))).toEqual([ProviderError, Narrower]);
  expect([new Error("other"), "text", undefined].flatMap(classesOf)).toEqual([]);
});
