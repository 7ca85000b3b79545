import { InputError, type Place } from "../input-error.ts";

export function placeOf(file: string, text: string, offset: number): Place {
  let line = 1;
  let lineStart = 0;
  for (let end = text.indexOf("\n"); end >= 0 && end < offset; end = text.indexOf("\n", end + 1)) {
    line++;
    lineStart = end + 1;
  }
  return { file, line, column: offset - lineStart + 1 };
}

function encodingOf(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  return bytes[0] === 0xfe && bytes[1] === 0xff ? "utf-16be" : "utf-8";
}

function normalize(text: string): string {
  // Joined files carry a byte order mark at the start of each.
  return text.replace(/\r\n?/g, "\n").replace(/^\uFEFF+/gm, "");
}

/** UTF-8, or UTF-16 with a byte order mark, which is what PowerShell writes. */
export function decodeText(bytes: Uint8Array, file: string): string {
  const encoding = encodingOf(bytes);
  const fix = "save the file as UTF-8 text";
  let text: string;
  try {
    text = normalize(new TextDecoder(encoding, { fatal: true }).decode(bytes));
  } catch {
    const damaged = normalize(new TextDecoder(encoding).decode(bytes));
    const at = placeOf(file, damaged, damaged.indexOf("\uFFFD"));
    throw new InputError({ at, problem: `this is not valid ${encoding.toUpperCase()}`, fix });
  }
  // biome-ignore lint/suspicious/noControlCharactersInRegex: YAML forbids exactly these.
  const control = text.search(/[\x00-\x08\x0b\x0c\x0e-\x1f]/);
  if (control < 0) return text;
  const code = text.charCodeAt(control).toString(16).padStart(2, "0");
  throw new InputError({
    at: placeOf(file, text, control),
    problem: `control character 0x${code} is not allowed`,
    fix,
  });
}
