/** What a name stood for when it was last pulled. Each credential has records of its own, so none gets another's image. */
import { randomUUID, scryptSync } from "node:crypto";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { ImageInfo, RegistryCredential } from "@podferry/core";
import { CACHE_VERSION } from "../image.ts";
import { sha256 } from "../sha256.ts";

export const NAMES_DIR = "names";

export interface NameRecord {
  /** In the cache: an image's record, or a SIF. */
  readonly file: string;
  readonly info: ImageInfo;
  readonly pulledAtMs: number;
}

/** A slow hash, so that the file's name does not give a password away. */
export function nameRecordPath(dir: string, name: string, credential: RegistryCredential | undefined): string {
  const login = credential && JSON.stringify([credential.username, credential.password]);
  return join(dir, NAMES_DIR, login ? scryptSync(login, name, 32, { N: 2048 }).toString("hex") : sha256(name));
}

export async function writeNameRecord(path: string, record: NameRecord): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFile(draft, JSON.stringify({ version: CACHE_VERSION, ...record }), { mode: 0o600 });
  await rename(draft, path);
}
