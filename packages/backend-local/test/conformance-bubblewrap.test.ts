import { describeBackend } from "@podferry/conformance";
import { describe } from "vitest";
import { localBackend } from "../src/index.ts";
import { hasBubblewrap } from "./support/available.ts";
import { leftovers } from "./support/leftovers.ts";

describe.runIf(hasBubblewrap)("local", () => {
  describeBackend(localBackend, { name: "bubblewrap", config: { launcher: "bubblewrap" }, leftovers });
});
