import { describeBackend } from "@podferry/conformance";
import { describe } from "vitest";
import { localBackend } from "../src/index.ts";
import { hasBusybox } from "./support/available.ts";
import { leftovers } from "./support/leftovers.ts";

describe.runIf(hasBusybox)("local", () => {
  describeBackend(localBackend, { name: "plain", config: { launcher: "plain" }, leftovers });
});
