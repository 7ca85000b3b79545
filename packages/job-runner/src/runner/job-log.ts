import { writeSync } from "node:fs";
import type { Logger } from "@podferry/core";

const REPEAT_AFTER_MS = 60_000;
const lastWrittenMs = new Map<string, number>();

function write(fields: Readonly<Record<string, unknown>>, message: string): void {
  // Trouble that lasts must not fill the site's quota.
  if (Date.now() - (lastWrittenMs.get(message) ?? 0) < REPEAT_AFTER_MS) return;
  lastWrittenMs.set(message, Date.now());
  try {
    writeSync(2, `podferry: ${message}${Object.keys(fields).length > 0 ? ` ${JSON.stringify(fields)}` : ""}\n`);
  } catch {
    // The job's stderr is on the same full disk that is being complained of.
  }
}

/** The job's stderr. podferry quotes its end when a job leaves no final status, so only trouble goes there. */
export const JOB_LOG: Logger = { debug: () => {}, info: () => {}, warn: write, error: write };
