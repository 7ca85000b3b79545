import { describeVariant } from "@podferry/testkit/conformance";
import { describe } from "vitest";
import { localBackend } from "../src/index.ts";
import { hasBubblewrap } from "./support/available.ts";
import { leftovers } from "./support/leftovers.ts";

describe.runIf(hasBubblewrap)("local", () => {
  // The whole suite meets bubblewrap through the plugin server, in tooling/e2e.
  const options = { name: "bubblewrap", config: { launcher: "bubblewrap" }, leftovers };
  describeVariant(localBackend, options, ["delete-kills", "exec-kill-one", "volume-mounts", "recovery"]);
});
