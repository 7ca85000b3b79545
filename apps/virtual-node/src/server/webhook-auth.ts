import { createHash } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { TLSSocket } from "node:tls";
import { HttpError } from "@podferry/provider-kit/http-error";
import type { ApiClient } from "../api/client.ts";
import type { Access } from "./routes.ts";

const YES_TTL_MS = 120_000;
const NO_TTL_MS = 10_000;
const MAX_CACHED = 1024;
/** Anyone who reaches the port can make us ask about a token, and must not be able to flood the API server. */
const MAX_TOKEN_REVIEWS_AT_ONCE = 16;

interface Caller {
  readonly username: string;
  readonly uid?: string;
  readonly groups?: readonly string[];
  readonly extra?: Readonly<Record<string, readonly string[]>>;
}

/** The API server's recent answers. A failure to ask is not an answer, and is not kept. */
class Answers<T> {
  private readonly entries = new Map<string, { readonly answer: T; readonly untilMs: number }>();

  async get(question: unknown, ask: () => Promise<T>): Promise<T> {
    const key = createHash("sha256").update(JSON.stringify(question)).digest("base64");
    const entry = this.entries.get(key);
    if (entry && Date.now() < entry.untilMs) return entry.answer;
    const answer = await ask();
    if (this.entries.size >= MAX_CACHED) this.entries.delete(this.entries.keys().next().value as string);
    this.entries.set(key, { answer, untilMs: Date.now() + (answer ? YES_TTL_MS : NO_TTL_MS) });
    return answer;
  }
}

function certifiedCaller(socket: TLSSocket): Caller | undefined {
  const subject = socket.authorized ? socket.getPeerCertificate().subject : undefined;
  if (typeof subject?.CN !== "string") return undefined;
  return { username: subject.CN, groups: [subject.O ?? [], "system:authenticated"].flat() };
}

/** Asks the cluster who a caller is and what they may do, as a kubelet in webhook mode does. */
export class WebhookAuth {
  private readonly callers = new Answers<Caller | undefined>();
  private readonly decisions = new Answers<boolean>();
  private tokenReviews = 0;

  constructor(
    private readonly api: ApiClient,
    private readonly nodeName: string,
  ) {}

  async authenticate(request: IncomingMessage): Promise<Caller> {
    const token = /^Bearer (\S+)$/i.exec(request.headers.authorization ?? "")?.[1];
    const caller =
      certifiedCaller(request.socket as TLSSocket) ??
      (token && (await this.callers.get(token, () => this.reviewToken(token))));
    if (!caller) throw new HttpError(401, "Unauthorized");
    return caller;
  }

  async authorize(caller: Caller, { verb, subresources }: Access): Promise<void> {
    const { username: user, ...rest } = caller;
    for (const subresource of subresources) {
      const resourceAttributes = { version: "v1", resource: "nodes", name: this.nodeName, verb, subresource };
      const spec = { user, ...rest, resourceAttributes };
      if (await this.decisions.get(spec, () => this.reviewAccess(spec))) return;
    }
    const denied = `user=${user}, verb=${verb}, resource=nodes, subresource(s)=[${subresources.join(" ")}]`;
    throw new HttpError(403, `Forbidden (${denied})`);
  }

  private async reviewToken(token: string): Promise<Caller | undefined> {
    if (this.tokenReviews >= MAX_TOKEN_REVIEWS_AT_ONCE) throw new HttpError(429, "too many tokens are being checked");
    this.tokenReviews++;
    try {
      const { status } = await this.api.post<{ status?: { authenticated?: boolean; user?: Caller } }>(
        "/apis/authentication.k8s.io/v1/tokenreviews",
        { spec: { token } },
      );
      return status?.authenticated ? status.user : undefined;
    } finally {
      this.tokenReviews--;
    }
  }

  private async reviewAccess(spec: object): Promise<boolean> {
    const path = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
    return (await this.api.post<{ status: { allowed: boolean } }>(path, { spec })).status.allowed;
  }
}
