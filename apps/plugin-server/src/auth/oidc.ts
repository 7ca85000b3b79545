import { type Logger, messageOf } from "@podferry/core";
import { HttpError } from "@podferry/provider-kit/http-error";
import { createRemoteJWKSet, errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from "jose";
import * as z from "zod";
import type { ServerConfig } from "../config.ts";
import type { TokenCheck } from "./token-check.ts";

type OidcConfig = Extract<ServerConfig["auth"], { type: "oidc" }>;

/** The issuer is asked at most this often, however many unknown keys callers name. */
const COOLDOWN_MS = 2000;
const CLOCK_SKEW_SECONDS = 30;

async function discoverKeys(issuer: string): Promise<JWTVerifyGetKey> {
  const url = `${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`;
  const response = await fetch(url, { signal: AbortSignal.timeout(10_000) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  const protocol = issuer.startsWith("https:") ? /^https$/ : /^https?$/;
  const document = z.object({ issuer: z.literal(issuer), jwks_uri: z.url({ protocol }) }).parse(await response.json());
  return createRemoteJWKSet(new URL(document.jwks_uri), { cooldownDuration: COOLDOWN_MS });
}

function isAllowed(claims: JWTPayload, { allowedSubjects, allowedGroups, groupsClaim }: OidcConfig): boolean {
  const groups: unknown[] = [claims[groupsClaim]].flat();
  return allowedSubjects.some((name) => name === claims.sub) || allowedGroups.some((name) => groups.includes(name));
}

/** The issuer is first asked on use, so its being down does not stop the server from starting. */
export function oidcCheck(config: OidcConfig, log: Logger): TokenCheck {
  let keys: Promise<JWTVerifyGetKey> | undefined;

  const findKey: JWTVerifyGetKey = async (header, token) => {
    keys ??= discoverKeys(config.issuer).catch((error: unknown) => {
      setTimeout(() => {
        keys = undefined;
      }, COOLDOWN_MS).unref();
      throw error;
    });
    try {
      return await (await keys)(header, token);
    } catch (error) {
      const tokenAtFault = [errors.JWKSNoMatchingKey, errors.JWKSMultipleMatchingKeys, errors.JOSENotSupported];
      if (tokenAtFault.some((kind) => error instanceof kind)) throw error;
      log.warn({ issuer: config.issuer, error: messageOf(error) }, "cannot fetch the issuer's keys");
      throw new HttpError(503, "the server cannot fetch the issuer's keys");
    }
  };

  return async (token) => {
    const { issuer, audience } = config;
    let claims: JWTPayload;
    try {
      const options = { issuer, audience, requiredClaims: ["exp"], clockTolerance: CLOCK_SKEW_SECONDS };
      claims = (await jwtVerify(token, findKey, options)).payload;
    } catch (error) {
      if (error instanceof HttpError) throw error;
      log.debug({ error: messageOf(error) }, "token refused");
      return false;
    }
    if (isAllowed(claims, config)) return true;
    throw new HttpError(403, "the token has neither an allowed subject nor an allowed group");
  };
}
