import { DEFAULT_SETTINGS } from "@podferry/core";
import { admit } from "@podferry/core/admission";
import { checkPod } from "@podferry/manifest";
import { expect, test } from "vitest";
import { manifestOf } from "../play/manifest.ts";
import { isLook, labelOf } from "../play/play.ts";
import { kubeletResult, RECORDINGS } from "../recordings.ts";
import { SCENARIOS } from "./index.ts";
import { IMAGE } from "./scenario.ts";

test("there is no recording without a scenario", () => {
  expect(Object.keys(RECORDINGS)).toEqual(Object.keys(SCENARIOS).sort());
});

test("a scenario that has changed since its recording is refused", () => {
  const changed = { ...SCENARIOS.deadline, spec: { ...SCENARIOS.deadline.spec, activeDeadlineSeconds: 4 } };
  expect(() => kubeletResult("deadline", changed)).toThrow(/record deadline/);
});

test.for(Object.entries(SCENARIOS))(
  "%s is recorded, valid and names the features it needs",
  async ([name, scenario]) => {
    const labels = scenario.steps.flatMap((step, index) => (isLook(step) ? [labelOf(step, index)] : []));
    expect(labels).not.toEqual([]);
    expect(Object.keys(kubeletResult(name, scenario))).toEqual(labels);

    const { pod } = await manifestOf(name, scenario, { image: IMAGE, onHost: true });
    const checked = checkPod(pod);
    expect(checked.faults).toBeUndefined();
    // No result depends on a CPU limit being enforced, or on whose `sh` it is.
    const capabilities = { supports: [...scenario.needs, "images", "cpuLimit"], podIp: "own" };
    expect(admit(checked.value, capabilities, DEFAULT_SETTINGS)).toEqual({ refusals: [], warnings: [] });
  },
);
