import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const EXCLUSIVE = "*/*/test/**/*.exclusive.test.ts";
const realServices = { testTimeout: 300_000, hookTimeout: 600_000, maxConcurrency: 8 };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "unit",
          include: ["*/*/src/**/*.test.ts"],
          // The default leaves one core idle, which on a machine with two doubles the time.
          maxWorkers: availableParallelism(),
          testTimeout: 30_000,
          sequence: { groupOrder: 0 },
        },
      },
      {
        test: {
          name: "integration",
          include: ["*/*/test/**/*.test.ts"],
          exclude: [EXCLUSIVE, "**/node_modules/**"],
          // These mostly wait for other processes, so they can outnumber the cores.
          maxWorkers: 3,
          sequence: { groupOrder: 1 },
          ...realServices,
        },
      },
      {
        // These stop or stall a lab service that the others share.
        test: { name: "exclusive", include: [EXCLUSIVE], maxWorkers: 1, sequence: { groupOrder: 2 }, ...realServices },
      },
    ],
  },
});
