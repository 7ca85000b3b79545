import type { Session } from "@podferry/core";
import { parseJson } from "@podferry/system/json";
import { z } from "zod";

export type TerminalSize = Parameters<Session["resize"]>[0];

const MAX_MESSAGE_LENGTH = 256;
const extent = z.int().min(0).max(65_535);
const sizeSchema = z.object({ width: extent, height: extent });

function parseSize(message: string): TerminalSize | undefined {
  // Go matches JSON keys in any case, and clients differ.
  const size = sizeSchema.safeParse(parseJson(message.toLowerCase())).data;
  return size && { columns: size.width, rows: size.height };
}

/** Reads the resize stream: flat JSON objects, one after another, cut anywhere. A malformed one is skipped. */
export function sizeReader(onSize: (size: TerminalSize) => void): (chunk: Buffer) => void {
  let pending = "";
  return (chunk) => {
    const text = pending + chunk.toString("latin1");
    const end = text.lastIndexOf("}") + 1;
    pending = text.slice(end).slice(-MAX_MESSAGE_LENGTH);
    // Of several sizes that arrive together, only the last matters.
    const size = parseSize(text.slice(Math.max(0, text.lastIndexOf("{", end - 1)), end).slice(0, MAX_MESSAGE_LENGTH));
    if (size) onSize(size);
  };
}
