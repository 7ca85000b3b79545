import type { Logger } from "@podferry/core";

const CLEAR_LINE = "\r\x1b[K";
let status = "";

/** A terminal's last line, which other output passes above. Elsewhere it is not shown. */
export function showStatus(text: string): void {
  const { isTTY, columns } = process.stderr;
  const line = isTTY && process.env.TERM !== "dumb" ? text.replace(/\p{Cc}+/gu, " ").slice(0, (columns || 80) - 1) : "";
  if (line !== status) process.stderr.write(CLEAR_LINE + line);
  status = line;
}

/** Resolves once the stream has taken it, so that a slow reader holds up a log and does not fill the memory. */
export function write(stream: NodeJS.WriteStream, data: string | Uint8Array): Promise<void> {
  const shown = status;
  showStatus("");
  const written = new Promise<void>((resolve) => stream.write(data, () => resolve()));
  showStatus(shown);
  return written;
}

export function print(text: string): void {
  void write(process.stdout, text);
}

/** podferry's own words. They go to stderr, so that stdout stays fit for a pipe. */
export function note(message: string): void {
  void write(process.stderr, `podferry: ${message}\n`);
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
