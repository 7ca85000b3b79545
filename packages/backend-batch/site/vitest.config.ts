import { defineConfig } from "vitest/config";

// For `pnpm test:site`. The repository's own config does not look in this directory.
export default defineConfig({
  test: { root: import.meta.dirname, testTimeout: 600_000, hookTimeout: 600_000, maxConcurrency: 8, maxWorkers: 3 },
});
