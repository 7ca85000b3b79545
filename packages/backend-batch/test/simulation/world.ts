/** A clock and dice that a seed decides. Nothing here waits. */
export function worldOf(seed) {
  let bits = Math.imul(seed + 1, 0x9e3779b1) || 1;
  const agenda = [];
  const world = {
    now: 0,
    /** Faults happen before this time only, so that every history must come to rest. */
    calmMs: 0,
    trace: [],
    random() {
      bits ^= bits << 13;
      bits ^= bits >>> 17;
      bits ^= bits << 5;
      return (bits >>> 0) / 2 ** 32;
    },
    chance: (odds) => world.random() < odds,
    fault: (odds) => world.now < world.calmMs && world.chance(odds),
    pick: (...choices) => choices[Math.floor(world.random() * choices.length)],
    /** Mostly short, so that races are common, and now and then nearly `mostMs`. */
    delay: (mostMs) => 1 + Math.floor(world.random() ** 3 * mostMs),
    after(delayMs, run) {
      const atMs = world.now + delayMs;
      agenda.splice(agenda.findLastIndex((entry) => entry.atMs > atMs) + 1, 0, { atMs, run });
    },
    note: (...what) => world.trace.push([world.now, ...what]),
    check(holds, otherwise) {
      if (!holds) throw new Error(otherwise);
    },
    runUntil(endMs, isDone = () => false) {
      for (let steps = 0; agenda.length > 0 && agenda.at(-1).atMs <= endMs && !isDone(); steps++) {
        world.check(steps < 20_000, "the machine never comes to rest");
        const { atMs, run } = agenda.pop();
        world.now = atMs;
        run();
      }
    },
  };
  return world;
}
