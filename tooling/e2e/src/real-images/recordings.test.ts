import { kubeletResult } from "@podferry/conformance/internal";
import { expect, test } from "vitest";
import { runCanExpress } from "../conformance/run-subject.ts";
import { REAL_RECORDINGS } from "./recordings.ts";
import { REAL_SCENARIOS } from "./scenarios.ts";

test.for(Object.entries(REAL_SCENARIOS))("%s is recorded as it is now, and a run can play it", ([name, scenario]) => {
  expect(kubeletResult(name, scenario, REAL_RECORDINGS)).not.toEqual({});
  expect(runCanExpress(scenario)).toBe(true);
});
