import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** Removed when the test ends. A concurrent test must pass its context. */
export function scratchDir(context = { onTestFinished }): string {
  const dir = mkdtempSync(join(tmpdir(), "podferry-test-"));
  context.onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}
