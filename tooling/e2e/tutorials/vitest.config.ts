import { defineConfig } from "vitest/config";

// For `pnpm test:tutorials`. The repository's own config does not look in this directory.
export default defineConfig({ test: { root: import.meta.dirname, testTimeout: 600_000, hookTimeout: 600_000 } });
