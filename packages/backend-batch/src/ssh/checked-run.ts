import type { RunOptions, RunResult, SiteShell } from "./site-shell.ts";

const KEPT_CHARACTERS = 1000;

/** What a command said, on one line. */
export function wordsOf(result: RunResult): string {
  const words = (result.stderr.trim() || result.stdout.toString().trim()).replace(/\s*\n\s*/g, "; ");
  return words.slice(-KEPT_CHARACTERS) || `exit code ${result.exitCode}`;
}

interface CheckedOptions extends RunOptions {
  /** A complaint that counts as success, such as that a job to remove is gone already. */
  readonly harmless?: RegExp;
}

/** Returns the script's output, or fails with "cannot PURPOSE" and the script's own words. */
export async function runChecked(
  shell: SiteShell,
  purpose: string,
  script: string,
  options?: CheckedOptions,
): Promise<Buffer> {
  const result = await shell.run(script, options);
  if (result.exitCode === 0 || options?.harmless?.test(result.stderr)) return result.stdout;
  throw new Error(`cannot ${purpose}: ${wordsOf(result)}`);
}
