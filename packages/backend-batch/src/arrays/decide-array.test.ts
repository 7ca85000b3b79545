import fc from "fast-check";
import { expect, test } from "vitest";
import { decideArray } from "./decide-array.ts";

const needs = { parallelism: 4, waiting: 100, isFilling: false, maxCount: 1000 };
const spent = { id: "old", isOpen: false, running: 3 };

test.each([
  ["all waiting pods go in one array", needs, [], { type: "submit", count: 100, most: 4 }],
  ["it waits for the pods that are on their way", { ...needs, isFilling: true }, [], undefined],
  ["it keeps to the scheduler's limit", { ...needs, maxCount: 25 }, [], { type: "submit", count: 25, most: 4 }],
  ["no second array opens", needs, [{ id: "a", isOpen: true, running: 1, most: 4 }], undefined],
  ["a retry gets the room that is left", needs, [spent], { type: "submit", count: 100, most: 1 }],
  ["with no room it waits", needs, [{ ...spent, running: 4 }], undefined],
  [
    "the open array gets the room that comes free",
    needs,
    [
      { ...spent, running: 1 },
      { id: "new", isOpen: true, running: 1, most: 1 },
    ],
    { type: "throttle", id: "new", most: 3 },
  ],
])("%s", (_, given, arrays, expected) => expect(decideArray(given, arrays)).toEqual(expected));

test("however tasks start, end and are retried, every pod runs, and never more than parallelism at once", () => {
  const history = fc.record({
    parallelism: fc.integer({ min: 1, max: 5 }),
    pods: fc.integer({ min: 1, max: 20 }),
    maxCount: fc.integer({ min: 1, max: 20 }),
    dice: fc.infiniteStream(fc.nat(99)),
  });
  fc.assert(
    fc.property(history, ({ parallelism, pods, maxCount, dice }) => {
      const arrays = [];
      let [waiting, retries] = [pods, 5];
      for (let steps = 0; waiting > 0 || arrays.some(({ running }) => running > 0); steps++) {
        expect(steps).toBeLessThan(1000);
        const views = arrays.map((array) => ({ ...array, isOpen: array.queued > 0 }));
        const step = decideArray({ parallelism, waiting, maxCount, isFilling: false }, views);
        if (step?.type === "submit")
          arrays.push({ id: arrays.length, queued: step.count, running: 0, most: step.most });
        if (step?.type === "throttle") arrays[step.id].most = step.most;
        for (const array of arrays)
          while (array.queued > 0 && array.running < array.most)
            [array.queued, array.running, waiting] = [array.queued - 1, array.running + 1, waiting - 1];
        const busy = arrays.filter(({ running }) => running > 0);
        expect(busy.reduce((sum, { running }) => sum + running, 0)).toBeLessThanOrEqual(parallelism);
        busy[dice.next().value % busy.length].running--;
        if (dice.next().value < 30 && retries-- > 0) waiting++;
      }
    }),
    { seed: 1 },
  );
});
