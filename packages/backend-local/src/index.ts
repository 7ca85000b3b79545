import type { Backend } from "@podferry/core";
import { localClaimHost } from "@podferry/provider-kit";
import { type LocalConfig, localConfigSchema, runtimeOptionsOf } from "./config.ts";
import { withUnrecordedPods } from "./instance/unrecorded.ts";
import { createLocalRuntime } from "./runtime.ts";
import { requireIsolation } from "./trust.ts";
import { isRoot } from "./user.ts";

export const localBackend: Backend<LocalConfig> = {
  apiVersion: 1,
  name: "local",
  configSchema: localConfigSchema,
  async open(config, context) {
    const options = runtimeOptionsOf(config, context);
    requireIsolation(config.launcher, { trusted: options.trusted, root: isRoot() });
    const runtime = await createLocalRuntime(options);
    // The search reads every process, which `podferry run` need not wait for: its owner id is new.
    const searches = context.servesOthers && process.platform === "linux";
    return context.createProvider(searches ? withUnrecordedPods(runtime, context.ownerId) : runtime);
  },
  openClaimHost: (_, { stateDir }) => localClaimHost(stateDir),
  async *doctor(config, context) {
    const { checkMachine } = await import("./doctor.ts");
    yield* checkMachine(() => runtimeOptionsOf(config, context));
  },
};
