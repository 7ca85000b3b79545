import { expect, test } from "vitest";
import { timerDelay } from "./waiting.ts";

test("a time that has passed, or is weeks away, gives a delay that setTimeout takes", () => {
  const month = 30 * 24 * 3_600_000;
  expect([-99_000, 5, month, Number.POSITIVE_INFINITY].map(timerDelay)).toEqual([0, 5, 2 ** 31 - 1, 2 ** 31 - 1]);
});
