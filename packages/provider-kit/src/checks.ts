import type { Check } from "@podferry/core";
import { messageOf, SetupError } from "@podferry/core";

/** `fix` is for an error that brings none of its own. */
export function failedCheck(name: string, error: unknown, fix?: string): Check {
  return { name, result: "failed", detail: messageOf(error), fix: error instanceof SetupError ? error.fix : fix };
}

/** A trial passes by returning the detail to show, and fails by throwing. It may also return a whole check. */
export async function runCheck(name: string, trial: () => Promise<Check | string>, fix?: string): Promise<Check> {
  try {
    const outcome = await trial();
    return typeof outcome === "string" ? { name, result: "ok", detail: outcome } : outcome;
  } catch (error) {
    return failedCheck(name, error, fix);
  }
}
