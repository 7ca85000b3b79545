import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { FormatError, type JobReport, parseReport } from "./job-directory.ts";

/** The job attribute in which a spooled job keeps its report. */
export const NOTE_ATTRIBUTE = "PodferryStatus";

// A chirp command longer than about 5,000 bytes breaks the starter's connection to the shadow.
const MAX_NOTE_LENGTH = 4000;
const MAX_REPORT_BYTES = 2 ** 20;

/** Anyone can read a job ad, so all free text stays out: it may quote a container's output. */
export function encodeNote(report: JobReport): string | undefined {
  const text = JSON.stringify({ ...report, events: [], eventCount: 0 }, (key, value) =>
    key === "message" ? undefined : value,
  );
  const note = brotliCompressSync(text, { params: { [constants.BROTLI_PARAM_QUALITY]: 5 } }).toString("base64");
  return note.length <= MAX_NOTE_LENGTH ? note : undefined;
}

export function parseNote(note: string): JobReport {
  let text: Buffer;
  try {
    text = brotliDecompressSync(Buffer.from(note, "base64"), { maxOutputLength: MAX_REPORT_BYTES });
  } catch (cause) {
    throw new FormatError(`the job's ${NOTE_ATTRIBUTE} attribute is damaged`, { cause });
  }
  return parseReport(text.toString());
}
