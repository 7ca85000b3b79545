import { defineConfig } from "vitest/config";

// For `pnpm test:images`. The repository's own config does not look in this directory.
export default defineConfig({ test: { root: import.meta.dirname, hookTimeout: 600_000, maxConcurrency: 2 } });
