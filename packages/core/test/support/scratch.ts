import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

export function scratchDir() {
  const dir = mkdtempSync(join(tmpdir(), "podferry-core-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}
