import { describeVariant } from "@podferry/testkit/conformance";
import { describe } from "vitest";
import { localBackend } from "../src/index.ts";
import { hasBusybox } from "./support/available.ts";
import { leftovers } from "./support/leftovers.ts";

describe.runIf(hasBusybox)("local", () => {
  const options = { name: "plain", config: { launcher: "plain" }, leftovers };
  describeVariant(localBackend, options, [
    "readiness",
    "restart-always",
    "delete-gracefully",
    "delete-kills",
    "pid-one",
    "start-error",
    "termination-messages",
    "exec",
    "attach",
    "port-forward",
    "image-files",
    "volume-kinds",
    "hostile-text",
    "users",
    "hardened",
    "host-names",
    "secrets-removed",
    "recovery",
  ]);
});
