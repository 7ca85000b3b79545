export interface Side {
  readonly name: string;
  /** Does the work once, and returns the figure for it. */
  readonly run: () => Promise<number>;
}

export interface Comparison {
  readonly work: string;
  readonly ours: Side;
  readonly beside: Side;
  /** The highest ratio of medians that meets the goal. */
  readonly target: number;
  /** With this, `target` is the highest difference instead. */
  readonly byDifference?: boolean;
  readonly rounds: number;
  readonly unit?: string;
}

export async function elapsedMs(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function percentile(samples: readonly number[], fraction: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.max(0, Math.ceil(fraction * sorted.length) - 1)] ?? Number.NaN;
}

/** Prints a figure beside its limit. A miss fails the process, after the other figures have been printed. */
export function judge(what: string, value: number, limit: number): void {
  const met = value <= limit;
  console.log(`  ${what}: ${Number(value.toPrecision(3))} (target ≤ ${limit}) ${met ? "met" : "MISSED"}`);
  if (!met) process.exitCode = 1;
}

/** The sides take turns, so that a change in the machine's load falls on both. One round first warms them up. */
export async function compare({
  work,
  ours,
  beside,
  target,
  byDifference,
  rounds,
  unit = "ms",
}: Comparison): Promise<void> {
  const count = Number(process.env.BENCH_ROUNDS ?? rounds);
  const sides = [ours, beside].map((side) => ({ side, samples: [] as number[] }));
  for (let round = 0; round <= count; round++) {
    for (const { side, samples } of sides) {
      const figure = await side.run();
      if (round > 0) samples.push(figure);
    }
  }
  console.log(`${work} (${count} rounds)`);
  const [oursMedian = Number.NaN, besideMedian = Number.NaN] = sides.map(({ side, samples }) => {
    const median = percentile(samples, 0.5);
    console.log(
      `  ${side.name}: median ${median.toFixed(1)} ${unit}, p99 ${percentile(samples, 0.99).toFixed(1)} ${unit}`,
    );
    if (process.env.BENCH_SAMPLES)
      console.log(
        `    ${samples
          .map(Math.round)
          .sort((a, b) => a - b)
          .join(" ")}`,
      );
    return median;
  });
  if (byDifference) judge(`${unit} more`, oursMedian - besideMedian, target);
  else judge("ratio", oursMedian / besideMedian, target);
}
