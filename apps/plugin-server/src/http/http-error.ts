import { ProviderError, type ProviderErrorKind } from "@podferry/core";
import { type Failure, failureOf as failureOfProvider } from "@podferry/transport/failure";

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
  if (!(error instanceof HttpError)) return failureOfProvider(error);
  return { kind: error.status === 400 || error.status === 413 ? "bad-request" : "unavailable", message: error.message };
}
