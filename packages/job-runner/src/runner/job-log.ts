import { writeSync } from "node:fs";
import type { Logger } from "@podferry/core";

function write(fields: Readonly<Record<string, unknown>>, message: string): void {
  try {
    writeSync(2, `podferry: ${message}${Object.keys(fields).length > 0 ? ` ${JSON.stringify(fields)}` : ""}\n`);
  } catch {
    // The job's stderr is on the same full disk that is being complained of.
  }
}

/** The job's stderr. podferry quotes its end when a job leaves no final status, so only trouble goes there. */
export const JOB_LOG: Logger = { debug: () => {}, info: () => {}, warn: write, error: write };
