import { hash, timingSafeEqual } from "node:crypto";
import { type Logger, messageOf, SetupError } from "@podferry/core";
import { HttpError } from "@podferry/provider-kit/http-error";
import { readConfiguredFile } from "../configured-file.ts";
import type { TokenCheck } from "./token-check.ts";

async function readTokens(path: string): Promise<readonly string[]> {
  const lines = (await readConfiguredFile("server.auth.tokenFile", path)).split("\n").map((line) => line.trim());
  const tokens = lines.filter((line) => line !== "" && !line.startsWith("#"));
  if (tokens.length > 0) return tokens;
  throw new SetupError(`server.auth.tokenFile: ${path} holds no token`, "write one, from `openssl rand -hex 32`");
}

export async function tokenFileCheck(path: string, log: Logger): Promise<TokenCheck> {
  await readTokens(path);
  return async (token) => {
    const accepted = await readTokens(path).catch((error: unknown) => {
      log.error({ error: messageOf(error) }, "refusing every request");
      throw new HttpError(503, "the server cannot read its token file");
    });
    const given = hash("sha256", token, "buffer");
    return accepted.some((candidate) => timingSafeEqual(hash("sha256", candidate, "buffer"), given));
  };
}
