import { readFile } from "node:fs/promises";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** UTF-8, or what a byte order mark says: PowerShell writes UTF-16. Bytes that are no character become U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** For a file that a user wrote. */
export async function readTextFile(path: string): Promise<string> {
  return decodeText(await readFile(path));
}

/** The encoding that the bytes break, if any. A U+FFFD does not tell, since a sound file may hold one. */
export function brokenEncoding(bytes: Uint8Array): string | undefined {
  const decoder = new TextDecoder(getBOMEncoding(bytes) ?? undefined, { fatal: true });
  try {
    decoder.decode(bytes);
    return undefined;
  } catch {
    return decoder.encoding;
  }
}
