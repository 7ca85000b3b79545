import type { Backend } from "@podferry/core";
import { localClaimHost } from "@podferry/provider-kit";
import { configSchema, type DockerConfig } from "./config.ts";
import { findEndpoint } from "./endpoint.ts";

// dockerode is slow to load, so only a command that uses Docker loads it.
export const dockerBackend: Backend<DockerConfig> = {
  apiVersion: 1,
  name: "docker",
  configSchema,
  async open(config, context) {
    const { createDockerRuntime } = await import("./runtime.ts");
    return context.createProvider(await createDockerRuntime(config, context));
  },
  openClaimHost: (config, { stateDir, resolvePath }) =>
    findEndpoint(config, resolvePath).options.socketPath ? localClaimHost(stateDir) : undefined,
  async *doctor(config, context) {
    const { checkDocker } = await import("./doctor.ts");
    yield* checkDocker(config, context);
  },
};
