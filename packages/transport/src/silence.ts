import type { Readable } from "node:stream";

/**
 * Calls `act` at the `count`th tick after the last data, unless `input` has closed. Ticks are counted, not time: a
 * process that was itself stopped for a while has yet to read what came meanwhile.
 */
export function onSilence(input: Readable, intervalMs: number, count: number, act: () => void): void {
  let ticks = 0;
  const timer = setInterval(() => ++ticks === count && act(), intervalMs).unref();
  input.on("data", () => {
    ticks = 0;
  });
  input.once("close", () => clearInterval(timer));
}
