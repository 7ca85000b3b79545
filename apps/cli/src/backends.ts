import type { Backend } from "@podferry/core";

/** Each is imported on use. */
export const BUILT_IN_BACKENDS: ReadonlyMap<string, () => Promise<Backend>> = new Map<string, () => Promise<Backend>>([
  ["local", async () => (await import("@podferry/backend-local")).localBackend],
  ["docker", async () => (await import("@podferry/backend-docker")).dockerBackend],
  ["htcondor", async () => (await import("@podferry/backend-batch")).htcondorBackend],
  ["slurm", async () => (await import("@podferry/backend-batch")).slurmBackend],
  ["interlink", async () => (await import("@podferry/interlink")).interlinkBackend],
]);
