import { InvalidArgumentError } from "commander";

const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** In milliseconds. */
export function parseDuration(text: string): number {
  if (!/^(0|(\d+(\.\d+)?(ms|s|m|h))+)$/.test(text))
    throw new InvalidArgumentError("Write a time such as 30s, 5m or 1h30m.");
  return [...text.matchAll(/([\d.]+)([a-z]+)/g)].reduce(
    (sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0),
    0,
  );
}

export function wholeNumberFrom(least: number): (text: string) => number {
  return (text) => {
    if (/^-?\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Write a whole number from ${least}.`);
  };
}
