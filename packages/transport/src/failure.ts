import { messageOf, ProviderError, type ProviderErrorKind } from "@podferry/core";

/** An error as it travels. */
export interface Failure {
  readonly kind: ProviderErrorKind;
  readonly message: string;
  /** Such as `ECONNREFUSED`. */
  readonly code?: string;
}

export function failureOf(error: unknown): Failure {
  const kind = error instanceof ProviderError ? error.kind : "unavailable";
  const code = error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
  return { kind, message: messageOf(error), code };
}

/** A runner of format 1 may leave the kind out. */
export function errorOf({ kind = "unavailable", message, code }: Failure): ProviderError {
  return Object.assign(new ProviderError(kind, message), code === undefined ? {} : { code });
}
