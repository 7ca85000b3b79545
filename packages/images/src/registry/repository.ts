import type { IncomingMessage } from "node:http";
import { messageOf, type RegistryCredential } from "@podferry/core";
import type { ImageReference } from "@podferry/core/image-reference";
import { errorCode } from "@podferry/system/files";
import { parseJson } from "@podferry/system/json";
import { readAtMost } from "@podferry/system/streams";
import { fieldsOf } from "../config.ts";
import { isLoopback, type Request, send } from "./http.ts";

const MAX_ANSWER_BYTES = 2 ** 20;
const INSECURE_KEY = "backend.apptainer.insecureRegistries";

async function jsonOf(response: IncomingMessage): Promise<Readonly<Record<string, unknown>>> {
  return fieldsOf(parseJson(String(await readAtMost(response, MAX_ANSWER_BYTES))));
}

async function refusalOf(response: IncomingMessage): Promise<string> {
  const { errors } = await jsonOf(response);
  const { message } = fieldsOf(Array.isArray(errors) && errors[0]);
  const status = `${response.statusCode} ${response.statusMessage}`;
  const detail = typeof message === "string" ? `${status}: ${message.slice(0, 300)}` : status;
  const isDenied = response.statusCode === 401 || response.statusCode === 403;
  return isDenied ? `authentication required (${detail}); check the name and imagePullSecrets` : detail;
}

export function parseChallenge(header: string): { scheme: string; parameters: Map<string, string> } {
  const pairs = header.matchAll(/\b([a-z_]{1,32})=(?:"([^"]*)"|([^\s,]*))/gi);
  return {
    scheme: header.split(" ", 1)[0]?.toLowerCase() ?? "",
    parameters: new Map([...pairs].map(([, name = "", quoted, bare]) => [name.toLowerCase(), quoted ?? bare ?? ""])),
  };
}

/** One repository of a registry, as one credential sees it. */
export class Repository {
  readonly #host: string;
  #scheme: "https" | "http" | undefined;
  #authorization: string | undefined;

  constructor(
    readonly reference: ImageReference,
    private readonly credential: RegistryCredential | undefined,
    private readonly insecureRegistries: readonly string[],
    private readonly signal: AbortSignal,
  ) {
    this.#host = reference.registry === "docker.io" ? "registry-1.docker.io" : reference.registry;
  }

  get registry(): string {
    return this.reference.registry;
  }

  async get(path: string, accept = "*/*"): Promise<IncomingMessage> {
    const response = await this.#ask("GET", path, accept);
    if (response.statusCode === 200) return response;
    throw new Error(`${this.#host} answered ${await refusalOf(response)}`);
  }

  /** Nothing unless the registry would serve it. */
  async head(path: string, accept = "*/*"): Promise<IncomingMessage["headers"] | undefined> {
    const response = (await this.#ask("HEAD", path, accept)).resume();
    return response.statusCode === 200 ? response.headers : undefined;
  }

  #isInsecure = (url: URL): boolean => isLoopback(url) || this.insecureRegistries.includes(url.host);

  #request(method: Request["method"], headers: Request["headers"]): Request {
    return { method, headers, isInsecure: this.#isInsecure, signal: this.signal };
  }

  async #ask(method: Request["method"], path: string, accept: string): Promise<IncomingMessage> {
    const attempt = (): Promise<IncomingMessage> =>
      this.#send(
        path,
        this.#request(method, { accept, ...(this.#authorization && { authorization: this.#authorization }) }),
      );
    const response = await attempt();
    // Also when a token runs out during a long pull.
    const authorization =
      response.statusCode === 401 && (await this.#logIn(response.headers["www-authenticate"] ?? ""));
    if (!authorization) return response;
    response.resume();
    this.#authorization = authorization;
    return attempt();
  }

  /** As with Docker, TLS is tried first even where it is not required. */
  async #send(path: string, request: Request): Promise<IncomingMessage> {
    const urlFor = (scheme: string): URL =>
      new URL(`${scheme}://${this.#host}/v2/${this.reference.repository}/${path}`);
    if (this.#scheme) return send(urlFor(this.#scheme), request);
    try {
      const response = await send(urlFor("https"), request);
      this.#scheme = "https";
      return response;
    } catch (cause) {
      this.signal.throwIfAborted();
      if (this.#isInsecure(urlFor("https"))) {
        this.#scheme = "http";
        return send(urlFor("http"), request);
      }
      if (errorCode(cause) === "EPROTO")
        throw new Error(`${this.#host} does not speak TLS; to pull over plain HTTP, add it to ${INSECURE_KEY}`);
      const hint = /CERT|SIGNATURE/.test(errorCode(cause) ?? "")
        ? `; name its authority in SSL_CERT_FILE, or add it to ${INSECURE_KEY}`
        : "";
      throw new Error(`cannot reach ${this.#host}: ${messageOf(cause) || errorCode(cause)}${hint}`, { cause });
    }
  }

  async #logIn(header: string): Promise<string | undefined> {
    const { credential } = this;
    const basic =
      credential && `Basic ${Buffer.from(`${credential.username}:${credential.password}`).toString("base64")}`;
    const { scheme, parameters } = parseChallenge(header);
    const realm = parameters.get("realm") ?? "";
    if (scheme !== "bearer" || !URL.canParse(realm)) return basic;
    const url = new URL(realm);
    if (url.protocol !== "https:" && this.#scheme !== "http" && !this.#isInsecure(url))
      throw new Error(
        `${this.#host} sends logins to ${url.host} without TLS; to allow it, add that to ${INSECURE_KEY}`,
      );
    url.searchParams.set("scope", `repository:${this.reference.repository}:pull`);
    if (parameters.has("service")) url.searchParams.set("service", parameters.get("service") ?? "");
    const response = await send(url, this.#request("GET", basic ? { authorization: basic } : {}));
    if (response.statusCode !== 200) throw new Error(`${url.host} answered ${await refusalOf(response)}`);
    const { token, access_token: accessToken } = await jsonOf(response);
    return `Bearer ${token || accessToken}`;
  }
}
