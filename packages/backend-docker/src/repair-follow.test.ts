import { expect, test } from "vitest";
import { repairFollow } from "./repair-follow.ts";

/** "2o-" is an unfinished entry of time 2 on channel o. */
const entries = (text) =>
  text
    .split(" ")
    .filter(Boolean)
    .map((name) => ({
      name,
      stamp: name[0],
      atMs: Number(name[0]),
      channel: name[1],
      data: Buffer.from(name.endsWith("-") ? "x" : "x\n"),
    }));

test.each([
  ["a replayed file is dropped", "1o 2o 1o 2o 2o 3o", "1o 2o 3o", "1o 2o 3o"],
  ["a line that the other channel overtook is kept", "2o 1e 3o", "2o 1e 3o", "2o 1e 3o"],
  ["the last lines are fetched", "1o", "1o 2e 3o-", "1o 2e 3o-"],
  ["a long line is completed", "1o- 1o-", "1o- 1o- 1o", "1o- 1o- 1o"],
  ["what the tail left out stays out", "3o", "1e 2o 3o 4e", "3o 4e"],
  ["a follower that got nothing gets all", "", "1o", "1o"],
])("%s", async (_, followed, whole, expected) => {
  const names = [];
  for await (const { name } of repairFollow(entries(followed), async () => entries(whole))) names.push(name);
  expect(names.join(" ")).toBe(expected);
});
