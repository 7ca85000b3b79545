import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const EXCLUSIVE = "*/*/test/**/*.exclusive.test.ts";
// A time limit only ends a test that hangs, so each is far beyond what a loaded machine needs.
const realServices = { testTimeout: 600_000, hookTimeout: 600_000, maxConcurrency: 8 };

/** In a fresh checkout vitest starts the largest files first, and these, which take longest, are among the smallest. */
const SLOW = /\/(install|campaign|interlink-conformance|node-recovery|conformance[\w-]*|launchers[\w-]*)\.test\.ts$/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (SLOW.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    sequence: { sequencer: SlowFirst },
    projects: [
      {
        test: {
          name: "unit",
          include: ["*/*/src/**/*.test.ts"],
          // The default leaves one core idle, which on a machine with two doubles the time.
          maxWorkers: availableParallelism(),
          testTimeout: 120_000,
          sequence: { groupOrder: 0 },
        },
      },
      {
        test: {
          name: "integration",
          include: ["*/*/test/**/*.test.ts"],
          exclude: [EXCLUSIVE, "**/node_modules/**"],
          // These mostly wait for other processes, so they can outnumber the cores.
          maxWorkers: 5,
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
