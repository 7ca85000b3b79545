import type { Field } from "../field.ts";
import { dataKey } from "./formats.ts";

type Entries = Readonly<Record<string, string>> | undefined;

const MAX_DATA_BYTES = 2 ** 20;

function isBase64(text: string): boolean {
  const compact = text.replace(/[\r\n]/g, "");
  return compact.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(compact);
}

/** Checks one map of a ConfigMap or Secret, and returns the size of its values. */
export function checkEntries(entries: Entries, encoding: "utf8" | "base64", field: Field): number {
  let bytes = 0;
  for (const [key, value] of Object.entries(entries ?? {})) {
    field.at(key).optional(key, dataKey);
    if (encoding === "base64" && !isBase64(value)) {
      field
        .at(key)
        .fail("is not base64", "encode it, or put plain text in a Secret's stringData or a ConfigMap's data");
    }
    bytes += Buffer.from(value, encoding).length;
  }
  return bytes;
}

export function checkDataSize(bytes: number, field: Field): void {
  if (bytes > MAX_DATA_BYTES) field.fail("must not exceed 1 MiB in all");
}
