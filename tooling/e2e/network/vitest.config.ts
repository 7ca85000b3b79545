import { defineConfig } from "vitest/config";

// For `pnpm test:network`. The repository's own config does not look in this directory.
export default defineConfig({
  test: { root: import.meta.dirname, testTimeout: 600_000, hookTimeout: 600_000, maxWorkers: 2 },
});
