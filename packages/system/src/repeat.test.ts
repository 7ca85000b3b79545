import { expect, test, vi } from "vitest";
import { backoffMs, jitteredBackoffMs } from "./backoff.ts";
import { repeat } from "./repeat.ts";

test("the wait doubles up to its limit, and a server's own wish is added to it", () => {
  const waits = [0, 1, 2, 3, 4, 5000].map((failures) => backoffMs(failures, { initialMs: 10, maxMs: 50 }));
  expect(waits).toEqual([0, 10, 20, 40, 50, 50]);
  const random = vi.spyOn(Math, "random").mockReturnValue(0);
  expect([jitteredBackoffMs(2), jitteredBackoffMs(2, { retryAfterMs: 3000 })]).toEqual([100, 3100]);
  random.mockRestore();
});

test("a step is repeated, after a failure too, until it names no wait", async () => {
  const step = vi.fn().mockRejectedValueOnce("away").mockResolvedValueOnce(0);
  const onError = vi.fn();
  await repeat(step, onError, new AbortController().signal);
  expect([step.mock.calls.length, onError.mock.calls]).toEqual([3, [["away"]]]);
});

test("an abort ends the wait, and an error from the handler ends the loop", async () => {
  const stop = new AbortController();
  const step = vi.fn(async () => 3_600_000);
  const repeating = repeat(step, () => {}, stop.signal);
  setImmediate(() => stop.abort());
  await repeating;
  expect(step).toHaveBeenCalledOnce();
  const giveUp = (error) => {
    throw error;
  };
  await expect(repeat(() => Promise.reject("refused"), giveUp, new AbortController().signal)).rejects.toBe("refused");
});
