import { realpath } from "node:fs/promises";
import { type BackendContext, messageOf } from "@podferry/core";
import { writeFileAtomically } from "@podferry/system/files";
import { allowInsecureRequests, type ClientAuth, genericTokenEndpointRequest, None } from "oauth4webapi";
import * as z from "zod";
import type { InterlinkConfig } from "../config.ts";
import { readCredential, type TokenSource } from "./credentials.ts";

type OAuth2Config = NonNullable<InterlinkConfig["oauth2"]>;

// The library's own reader checks an ID token against the issuer's name, which the config does not have.
const grantSchema = z.object({
  access_token: z.string().regex(/^[\x21-\x7e]+$/),
  expires_in: z.coerce.number().optional(),
  refresh_token: z.string().nullish(),
});
const refusalSchema = z.object({ error: z.string().max(100) });

const ASSUMED_LIFETIME_SECONDS = 300;
/** A site that refuses every token, or an issuer that is down, must not turn each request into a grant. */
const MIN_GRANT_INTERVAL_MS = 1000;

/** The library's also escapes `-`, `_` and `.`, which an issuer that does not unescape would refuse. */
function basicAuth(secret: string): ClientAuth {
  return (_issuer, { client_id }, _form, headers) =>
    headers.set("authorization", `Basic ${btoa(`${encodeURIComponent(client_id)}:${encodeURIComponent(secret)}`)}`);
}

export class OAuth2Tokens implements TokenSource {
  #grant: { readonly token: Promise<string>; readonly askedAtMs: number } | undefined;
  #current: { readonly token: string; readonly renewAtMs: number; readonly expiresAtMs: number } | undefined;
  #granting = false;
  /** A rotated refresh token that could not be written back, and the one in the file that it replaces. */
  #unsaved: { readonly stored: string; readonly rotated: string } | undefined;

  constructor(
    private readonly config: OAuth2Config,
    private readonly context: Pick<BackendContext, "resolvePath" | "log">,
  ) {}

  async get(): Promise<string> {
    const current = this.#current;
    if (current !== undefined && Date.now() < current.renewAtMs) return current.token;
    // Never two at once: an issuer that sees a rotated refresh token again revokes its successors.
    if (this.#grant === undefined || (!this.#granting && Date.now() - this.#grant.askedAtMs >= MIN_GRANT_INTERVAL_MS)) {
      this.#granting = true;
      const token = this.#askIssuer().finally(() => {
        this.#granting = false;
      });
      this.#grant = { token, askedAtMs: Date.now() };
    }
    return this.#grant.token.catch((error: unknown) => {
      if (current !== undefined && Date.now() < current.expiresAtMs) return current.token;
      throw error;
    });
  }

  reject(token: string): void {
    if (this.#current?.token === token) this.#current = undefined;
  }

  async #askIssuer(): Promise<string> {
    const { tokenUrl, clientId, clientSecretFile, refreshTokenFile, scopes, audience } = this.config;
    const stored =
      refreshTokenFile && (await readCredential("oauth2.refreshTokenFile", refreshTokenFile, this.context));
    const refreshToken = stored && stored === this.#unsaved?.stored ? this.#unsaved.rotated : stored;
    const secret =
      clientSecretFile && (await readCredential("oauth2.clientSecretFile", clientSecretFile, this.context));
    const form = new URLSearchParams(refreshToken ? { refresh_token: refreshToken } : {});
    if (scopes.length > 0) form.set("scope", scopes.join(" "));
    if (audience) form.set("audience", audience);

    const askedAtMs = Date.now();
    const response = await genericTokenEndpointRequest(
      { issuer: tokenUrl, token_endpoint: tokenUrl },
      { client_id: clientId },
      secret ? basicAuth(secret) : None(),
      refreshToken ? "refresh_token" : "client_credentials",
      form,
      { signal: AbortSignal.timeout(30_000), [allowInsecureRequests]: true },
    ).catch((error: Error) => {
      throw new Error(`backend.oauth2: cannot reach ${tokenUrl}: ${messageOf(error.cause ?? error)}`);
    });
    const body: unknown = await response.json().catch(() => undefined);
    const grant = grantSchema.safeParse(body).data;
    if (!response.ok || grant === undefined) {
      const reason = refusalSchema.safeParse(body).data?.error ?? "no token";
      throw new Error(`backend.oauth2: ${tokenUrl} answered ${response.status}: ${reason}`);
    }
    if (refreshTokenFile && stored && grant.refresh_token && grant.refresh_token !== refreshToken) {
      await this.#keepRotated(refreshTokenFile, stored, grant.refresh_token);
    }
    const lifetimeMs = (grant.expires_in || ASSUMED_LIFETIME_SECONDS) * 1000;
    this.#current = {
      token: grant.access_token,
      renewAtMs: askedAtMs + lifetimeMs * 0.8,
      expiresAtMs: askedAtMs + lifetimeMs,
    };
    return grant.access_token;
  }

  async #keepRotated(file: string, stored: string, rotated: string): Promise<void> {
    try {
      await writeFileAtomically(await realpath(this.context.resolvePath(file)), `${rotated}\n`, { sync: true });
    } catch (error) {
      this.#unsaved = { stored, rotated };
      const problem =
        "cannot save the rotated refresh token, so a restart may need a new one: make its directory writable";
      this.context.log.warn({ error: messageOf(error) }, problem);
    }
  }
}
