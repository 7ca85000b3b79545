import { chown, mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { kubeletResult } from "@podferry/conformance/internal";
import { type LabService, labAvailable, startLab } from "@podferry/lab";
import { removeTree } from "@podferry/system/files";
import type { CommandOptions } from "@podferry/testkit/run-command";
import { beforeAll, describe, expect, test } from "vitest";
import { playThroughRun } from "../conformance/run-subject.ts";
import { publicNamesIn } from "./example.ts";
import { REAL_RECORDINGS } from "./recordings.ts";
import { REAL_SCENARIOS } from "./scenarios.ts";

const TIMEOUT_MS = 300_000;

/**
 * Plays every real scenario through `podferry run`. `backend` makes the config's section from the variables of
 * `service`. With `uid`, that user runs the command, in a home that lasts as long as the suite.
 */
export function describeTarget(
  title: string,
  service: LabService,
  backend: (lab: (name: string) => string) => object,
  options: CommandOptions = {},
): void {
  describe.runIf(labAvailable(`real images on ${title}`, "images", service))(title, () => {
    let home = "";
    beforeAll(async () => {
      const images = publicNamesIn((await startLab("images"))("LAB_REGISTRY"));
      const config = { backend: backend(await startLab(service)), images, stateDir: "state" };
      home = await mkdtemp(join(tmpdir(), "real-images-"));
      await writeFile(join(home, "config.json"), JSON.stringify(config));
      if (options.uid !== undefined) await chown(home, options.uid, options.uid);
      return () => removeTree(home);
    });

    for (const [name, scenario] of Object.entries(REAL_SCENARIOS)) {
      test(`${name}: ${scenario.rule}`, { concurrent: true, timeout: 3 * TIMEOUT_MS }, async () => {
        const expected = kubeletResult(name, scenario, REAL_RECORDINGS);
        const command = { cwd: home, ...options, env: { HOME: home, ...options.env }, timeoutMs: TIMEOUT_MS };
        const { exitCode, expectedExitCode } = await playThroughRun(
          join(home, "config.json"),
          [name, scenario],
          expected,
          command,
        );
        expect(exitCode).toBe(expectedExitCode);
      });
    }
  });
}
