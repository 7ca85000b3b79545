import { DEFAULT_SETTINGS } from "@podferry/core";
import { expect, test } from "vitest";
import { formatOneLauncher, launcherOf } from "./launcher-choice.ts";

const ASKING = { "podferry.io/host-programs": "true" };

test.each([
  ["a pod runs its image", "auto", {}, false, "auto"],
  ["one's own pod may ask for the host's programs", "auto", ASKING, false, "host"],
  ["another's may not", "auto", ASKING, true, "auto"],
  ["nor under a launcher that the config names", "native", ASKING, false, "native"],
])("%s", (_, launcher, annotations, servesOthers, expected) => {
  const site = { config: { launcher }, context: { servesOthers, settings: DEFAULT_SETTINGS } };
  expect(launcherOf(site, { metadata: { annotations } })).toBe(expected);
});

test.each([
  ["with images has Apptainer", "auto", { images: {} }, "apptainer"],
  ["without has the host's programs", "auto", {}, "host"],
  ["or what the config names", "plain", {}, "plain"],
])("a job of the first release %s", (_, launcher, fields, expected) => {
  expect(formatOneLauncher({ launcher }, fields)).toBe(expected);
});
