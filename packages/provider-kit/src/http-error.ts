import { ProviderError, type ProviderErrorKind } from "@podferry/core";

/** A request that is turned down before it reaches the provider. Its message is for the caller. */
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
