import { HttpError } from "@podferry/provider-kit/http-error";
import { type Failure, failureOf as failureOfProvider } from "@podferry/transport/failure";

export function failureOf(error: unknown): Failure {
  if (!(error instanceof HttpError)) return failureOfProvider(error);
  return { kind: error.status === 400 || error.status === 413 ? "bad-request" : "unavailable", message: error.message };
}
