import type { Pod, ProjectedToken } from "@podferry/core";
import type { referencedObjects } from "@podferry/core/resolve";
import type { ApiClient } from "../api/client.ts";
import { pathIn } from "../api/paths.ts";

const RENEW_AT_FRACTION = 0.8;
const MAX_AGE_MS = 24 * 3600_000;
/** Bounds the renewals when our clock is far ahead of the API server's. */
const MIN_AGE_MS = 1000;

type TokenSource = ReturnType<typeof referencedObjects>["tokens"][number];

export interface IssuedTokens {
  readonly tokens: readonly ProjectedToken[];
  readonly renewAtMs: number;
}

interface TokenRequest {
  readonly metadata: { readonly creationTimestamp?: string };
  readonly status: { readonly token: string; readonly expirationTimestamp: string };
}

/** Tokens bound to the pod, so that they are void once it is gone. */
export async function issueTokens(api: ApiClient, pod: Pod, sources: readonly TokenSource[]): Promise<IssuedTokens> {
  const { namespace, name, uid } = pod.metadata;
  const path = `${pathIn(namespace, "serviceaccounts", pod.spec.serviceAccountName || "default")}/token`;
  const boundObjectRef = { apiVersion: "v1", kind: "Pod", name, uid };
  const askedAtMs = Date.now();
  let ageMs = sources.length === 0 ? Number.POSITIVE_INFINITY : MAX_AGE_MS;
  const issue = async ({ volume, path: file, audience, expirationSeconds }: TokenSource): Promise<ProjectedToken> => {
    const spec = { audiences: audience ? [audience] : [], expirationSeconds, boundObjectRef };
    const { metadata, status } = await api.post<TokenRequest>(path, { spec });
    // The server may grant less than was asked. Both ends of the life are read from its clock where it tells them.
    const lifeMs = Date.parse(status.expirationTimestamp) - (Date.parse(metadata.creationTimestamp ?? "") || askedAtMs);
    ageMs = Math.min(ageMs, Math.max(lifeMs * RENEW_AT_FRACTION, MIN_AGE_MS));
    return { volume, path: file, token: status.token };
  };
  const tokens = await Promise.all(sources.map(issue));
  return { tokens, renewAtMs: askedAtMs + ageMs };
}
