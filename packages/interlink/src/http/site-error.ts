import { ProviderError } from "@podferry/core";

/** The site could not be asked, or did not answer 200. */
export class SiteError extends ProviderError {
  constructor(
    message: string,
    /** `unsent`: the site certainly never saw the request. `unanswered`: it may have acted. Otherwise its reply. */
    readonly outcome: "unsent" | "unanswered" | { readonly status: number; readonly body: string },
  ) {
    super("unavailable", message);
  }
}

export function replyStatusOf(error: unknown): number | undefined {
  return error instanceof SiteError && typeof error.outcome === "object" ? error.outcome.status : undefined;
}
