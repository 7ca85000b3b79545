import { DEFAULT_SETTINGS } from "@podferry/core";
import { expect, test } from "vitest";
import { launcherOf } from "./launcher-choice.ts";

const ASKING = { "podferry.io/host-programs": "true" };

test.each([
  ["a pod runs its image", "auto", {}, {}, false, "auto"],
  ["one's own pod may ask for the host's programs", "auto", ASKING, {}, false, "host"],
  ["another's may not", "auto", ASKING, {}, true, "auto"],
  ["nor under a launcher that the config names", "native", ASKING, {}, false, "native"],
  ["a job keeps its launcher", "plain", {}, { submitBegan: true, launcher: "auto" }, false, "auto"],
  ["a job of format 1 with images has Apptainer", "auto", {}, { submitBegan: true, images: {} }, false, "apptainer"],
  ["one without has the host's programs", "auto", {}, { submitBegan: true }, false, "host"],
  ["or what the config names", "plain", {}, { submitBegan: true }, false, "plain"],
])("%s", (_, launcher, annotations, facts, servesOthers, expected) => {
  const site = { config: { launcher }, context: { servesOthers, settings: DEFAULT_SETTINGS } };
  expect(launcherOf(site, { metadata: { annotations } }, facts)).toBe(expected);
});
