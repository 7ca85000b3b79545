import { recogniseCopies } from "./error-brand.ts";

export type ProviderErrorKind = "not-found" | "bad-request" | "unsupported" | "unavailable";

/** A failure whose message is written for the pod's owner. */
export class ProviderError extends Error {
  override readonly name = "ProviderError";

  constructor(
    readonly kind: ProviderErrorKind,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
recogniseCopies(ProviderError, "ProviderError");

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
