export type Outcome = { readonly exitCode: number } | { readonly failure: string };

export function protocolVersion(protocol: string): number {
  return Number(/^v(\d)\./.exec(protocol)?.[1] ?? 1);
}

function statusOf(outcome: Outcome): { readonly message?: string; readonly [key: string]: unknown } {
  if ("failure" in outcome) {
    const details = { causes: [{ message: outcome.failure }] };
    const message = `Internal error occurred: ${outcome.failure}`;
    return { status: "Failure", message, reason: "InternalError", details, code: 500 };
  }
  if (outcome.exitCode === 0) return { status: "Success" };
  return {
    status: "Failure",
    message: `command terminated with non-zero exit code: ${outcome.exitCode}`,
    reason: "NonZeroExitCode",
    details: { causes: [{ reason: "ExitCode", message: String(outcome.exitCode) }] },
  };
}

/** What goes on the error stream: from v4 a Status, and before that only the message of a failure. */
export function formatOutcome(outcome: Outcome, protocol: string): string {
  const status = statusOf(outcome);
  return protocolVersion(protocol) >= 4 ? JSON.stringify({ metadata: {}, ...status }) : (status.message ?? "");
}
