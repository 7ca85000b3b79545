import { messageOf, ProviderError, type ProviderErrorKind } from "@podferry/core";
import type { Failure } from "@podferry/interlink/protocol";

/** A request that is turned down before it reaches the provider. */
export class HttpError extends Error {
  override readonly name = "HttpError";

  constructor(
    readonly status: number,
    message: string,
    readonly headers: Readonly<Record<string, string>> = {},
  ) {
    super(message);
  }
}

const STATUS_OF_KIND: Readonly<Record<ProviderErrorKind, number>> = {
  "not-found": 404,
  "bad-request": 400,
  unsupported: 501,
  unavailable: 503,
};

export function statusOf(error: unknown): number {
  if (error instanceof HttpError) return error.status;
  return error instanceof ProviderError ? STATUS_OF_KIND[error.kind] : 500;
}

export function failureOf(error: unknown): Failure {
  const message = messageOf(error);
  if (error instanceof HttpError) {
    return { kind: error.status === 400 || error.status === 413 ? "bad-request" : "unavailable", message };
  }
  const kind = error instanceof ProviderError ? error.kind : "unavailable";
  const code = error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
  return { kind, message, code };
}
