import { expect, test } from "vitest";
import { answeredStart, startResult } from "./start-result.ts";

const neverStarted = (error) => ({ Id: "id", State: { StartedAt: "0001-01-01T00:00:00Z", Error: error } });

test.each([
  ["", undefined, undefined],
  ["unable to find user nobody", undefined, undefined],
  ["executable file not found in $PATH", "failed", "failed"],
  ["context canceled", "failed", undefined],
])("the error %j is %s as an answer, and %s when it is found later", (error, answered, foundLater) => {
  const found = neverStarted(error);
  expect([answeredStart(found)?.outcome, startResult(found)?.outcome]).toEqual([answered, foundLater]);
});
