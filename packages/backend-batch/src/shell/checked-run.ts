import type { RunOptions, RunResult, SiteShell } from "./site-shell.ts";

const KEPT_CHARACTERS = 1000;

/** What a command said, on one line. */
export function wordsOf(result: RunResult): string {
  const words = (result.stderr.trim() || result.stdout.toString().trim()).replace(/\s*\n\s*/g, "; ");
  return words.slice(-KEPT_CHARACTERS) || `exit code ${result.exitCode}`;
}

/** Returns the script's output, or fails with "cannot PURPOSE" and the script's own words. */
export async function runChecked(
  shell: SiteShell,
  purpose: string,
  script: string,
  options?: RunOptions,
): Promise<Buffer> {
  const result = await shell.run(script, options);
  if (result.exitCode !== 0) throw new Error(`cannot ${purpose}: ${wordsOf(result)}`);
  return result.stdout;
}
