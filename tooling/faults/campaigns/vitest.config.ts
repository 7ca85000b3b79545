import { defineConfig } from "vitest/config";

// For `pnpm test:faults`. The repository's own config does not look in this directory.
export default defineConfig({ test: { root: import.meta.dirname, hookTimeout: 600_000 } });
