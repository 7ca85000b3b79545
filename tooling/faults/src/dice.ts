import { createHash } from "node:crypto";

/** Seeded choices. A seed fixes the pods and the order of faults; the machine decides where each fault strikes. */
export class Dice {
  private rolls = 0;

  constructor(private readonly seed: string) {}

  /** From 0 up to, but not including, `limit`. */
  below(limit: number): number {
    return (
      createHash("sha256")
        .update(`${this.seed}/${this.rolls++}`)
        .digest()
        .readUInt32BE() % limit
    );
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)] as T;
  }
}
