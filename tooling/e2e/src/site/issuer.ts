import { randomUUID } from "node:crypto";
import { createServer, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { listenOnLoopback } from "@podferry/testkit/listening";
import { type CryptoKey, exportJWK, generateKeyPair, type JWK, type JWTPayload, SignJWT } from "jose";

export const CLIENT = { id: "virtual-node", secret: "s3cr:et&+" };
export const AUDIENCE = "site";

/** An OpenID issuer on loopback, with one client. Each refresh token works once. */
export class Issuer {
  url = "";
  down = false;
  lifetimeSeconds = 300;
  refreshToken = randomUUID();
  /** The `grant_type` of each token given. */
  readonly grants: string[] = [];
  #key: { readonly secret: CryptoKey; readonly published: JWK } | undefined;
  readonly #server = createServer(async (request, response) => {
    const body = this.down ? undefined : await this.#answer(request);
    response.writeHead(body ? 200 : this.down ? 503 : 400, { "content-type": "application/json" });
    response.end(JSON.stringify(body ?? { error: "invalid_grant" }));
  });

  static async start(): Promise<Issuer> {
    const issuer = new Issuer();
    await issuer.rotateKey();
    issuer.url = `http://127.0.0.1:${await listenOnLoopback(issuer.#server)}`;
    return issuer;
  }

  /** The old key is withdrawn at once. */
  async rotateKey(): Promise<void> {
    const { privateKey, publicKey } = await generateKeyPair("ES256");
    this.#key = { secret: privateKey, published: { ...(await exportJWK(publicKey)), kid: randomUUID(), alg: "ES256" } };
  }

  async token(claims: JWTPayload = {}): Promise<string> {
    if (this.#key === undefined) throw new Error("the issuer has no key");
    const exp = Math.ceil(Date.now() / 1000) + this.lifetimeSeconds;
    return new SignJWT({ iss: this.url, aud: AUDIENCE, sub: CLIENT.id, exp, ...claims })
      .setProtectedHeader({ alg: "ES256", kid: this.#key.published.kid })
      .sign(this.#key.secret);
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async #answer(request: IncomingMessage): Promise<object | undefined> {
    if (request.url === "/keys") return { keys: [this.#key?.published] };
    if (request.url !== "/token") {
      const endpoints = {
        jwks_uri: `${this.url}/keys`,
        token_endpoint: `${this.url}/token`,
        authorization_endpoint: `${this.url}/login`,
      };
      return { issuer: this.url, ...endpoints, id_token_signing_alg_values_supported: ["ES256"] };
    }
    const form = new URLSearchParams(await text(request));
    const type = form.get("grant_type") ?? "";
    const basic = atob(request.headers.authorization?.slice("Basic ".length) ?? "")
      .split(":")
      .map(decodeURIComponent);
    const isRefresh = type === "refresh_token";
    if (isRefresh ? form.get("refresh_token") !== this.refreshToken : basic[1] !== CLIENT.secret) return undefined;
    if (isRefresh) this.refreshToken = randomUUID();
    this.grants.push(type);
    const refresh_token = isRefresh ? this.refreshToken : undefined;
    return { access_token: await this.token(), token_type: "Bearer", expires_in: this.lifetimeSeconds, refresh_token };
  }
}
