import { expect, test } from "vitest";
import { stopDueMs } from "./time-limit.ts";

test.each([
  ["a long job leaves the whole grace period", "1000 4600\n", 4_560_000],
  ["a short one a quarter of its time", "1000 1060\n", 1_045_000],
  ["one without a limit never stops", "1000 NONE\n", undefined],
  ["nor one of which Slurm says nothing", "", undefined],
])("%s", (_, times, expected) => {
  expect(stopDueMs(times, 40)).toBe(expected);
});
