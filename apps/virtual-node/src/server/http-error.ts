import { ProviderError, type ProviderErrorKind } from "@podferry/core";

/** A refusal whose message is for the caller. */
export class HttpError extends Error {
  override readonly name = "HttpError";

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** The API server passes on the text of a 400, but replaces that of most other answers with a phrase of its own. */
const STATUS_OF_KIND: Readonly<Record<ProviderErrorKind, number>> = {
  "not-found": 400,
  "bad-request": 400,
  unsupported: 400,
  unavailable: 500,
};

export function statusOf(error: unknown): number {
  if (error instanceof HttpError) return error.status;
  return error instanceof ProviderError ? STATUS_OF_KIND[error.kind] : 500;
}
