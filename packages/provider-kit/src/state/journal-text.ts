import { parseJson } from "@podferry/system/json";
import { checkFormat, damaged, STATE_FORMAT } from "./format.ts";

interface ParsedJournal {
  readonly entries: unknown[];
  /** Where the last whole line ends, and the next belongs. */
  readonly length: number;
}

export function journalLines(entries: readonly unknown[]): string {
  return entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
}

export function wholeJournal(entries: readonly unknown[]): string {
  return journalLines([{ format: STATE_FORMAT }, ...entries]);
}

/** A crash can only damage the end, so a bad line is dropped there and refused anywhere else. */
export function parseJournal(path: string, bytes: Buffer): ParsedJournal {
  const values: unknown[] = [];
  let length = 0;
  let torn = false;
  for (let from = 0, end = bytes.indexOf("\n"); end !== -1; from = end + 1, end = bytes.indexOf("\n", from)) {
    const value = parseJson(bytes.toString("utf8", from, end));
    if (typeof value !== "object" || value === null) {
      torn = true;
    } else if (torn) {
      throw damaged(`${path}:${values.length + 1}`, "this line is not a JSON object, and more follow it");
    } else {
      if (values.length === 0) checkFormat(path, value);
      values.push(value);
      length = end + 1;
    }
  }
  return { entries: values.slice(1), length };
}
