import type { ConnectionOptions } from "node:tls";
import { type BackendContext, messageOf } from "@podferry/core";
import { readTextFile } from "@podferry/system/text";
import type { InterlinkConfig } from "../config.ts";

export interface TokenSource {
  get(): Promise<string>;
  /** The site has refused this token. */
  reject?(token: string): void;
}

type Files = Pick<BackendContext, "resolvePath">;

/** Without the line end that editors add. */
export async function readCredential(key: string, path: string, { resolvePath }: Files): Promise<string> {
  const text = await readTextFile(resolvePath(path)).catch((error: unknown) => {
    throw new Error(`backend.${key}: ${messageOf(error)}`);
  });
  if (text.trim() === "") throw new Error(`backend.${key}: ${resolvePath(path)} is empty`);
  return text.trim();
}

export function tokenFromFile(path: string, files: Files): TokenSource {
  return {
    async get() {
      const token = await readCredential("tokenFile", path, files);
      if (/[^\x21-\x7e]/.test(token))
        throw new Error(`backend.tokenFile: ${path} must hold one token and nothing else`);
      return token;
    },
  };
}

/** Read for each request, so that a renewed certificate is used at once. */
export async function readTlsOptions({ tls }: InterlinkConfig, files: Files): Promise<ConnectionOptions> {
  if (tls === undefined) return {};
  const read = async (key: "caFile" | "certFile" | "keyFile"): Promise<string | undefined> =>
    tls[key] && readCredential(`tls.${key}`, tls[key], files);
  const [ca, cert, key] = await Promise.all([read("caFile"), read("certFile"), read("keyFile")]);
  return { ca, cert, key, servername: tls.serverName };
}
