import type { Logger } from "@podferry/core";

/** podferry's own words. They go to stderr, so that stdout stays fit for a pipe. */
export function note(message: string): void {
  process.stderr.write(`podferry: ${message}\n`);
}

function noteWithFields(fields: Readonly<Record<string, unknown>>, message: string): void {
  const details = Object.entries(fields).map(
    ([key, value]) => `${key}: ${value instanceof Object && !(value instanceof Error) ? JSON.stringify(value) : value}`,
  );
  note(details.length === 0 ? message : `${message} (${details.join(", ")})`);
}

/** Warnings as plain lines, or the daemons' full log if a level is asked for. */
export async function createTerminalLogger(): Promise<Logger> {
  if (process.env.PODFERRY_LOG_LEVEL) return (await import("../logger.ts")).createLogger();
  return { debug: () => {}, info: () => {}, warn: noteWithFields, error: noteWithFields };
}
