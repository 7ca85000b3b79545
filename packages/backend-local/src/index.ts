import type { Backend } from "@podferry/core";
import { type LocalConfig, localConfigSchema, runtimeOptionsOf } from "./config.ts";
import { chooseLauncher } from "./launchers/choose-launcher.ts";
import { isRoot } from "./launchers/launcher.ts";
import { runtimeOn } from "./runtime.ts";
import { requireIsolation } from "./trust.ts";

export const localBackend: Backend<LocalConfig> = {
  apiVersion: 1,
  name: "local",
  configSchema: localConfigSchema,
  async open(config, context) {
    const options = runtimeOptionsOf(config, context);
    const launcher = chooseLauncher(options);
    requireIsolation(launcher.name, { trusted: options.trusted, root: isRoot() });
    context.log.debug({ launcher: launcher.name }, "launcher chosen");
    return context.createProvider(runtimeOn(launcher, options));
  },
  async *doctor(config, context) {
    const { checkMachine } = await import("./doctor.ts");
    yield* checkMachine(() => runtimeOptionsOf(config, context));
  },
};
