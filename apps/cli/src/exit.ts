import { ProviderError, SetupError } from "@podferry/core";
import { InputError } from "@podferry/manifest/input-error";

export const EXIT = { succeeded: 0, failed: 1, badInput: 2 } as const;

/** The command was understood, and could not be done. */
export class CommandError extends Error {
  constructor(
    message: string,
    readonly fix?: string,
  ) {
    super(message);
  }
}

function isSystemError(error: unknown): error is Error {
  return error instanceof Error && "syscall" in error;
}

/** Prints why a command could not go on, and returns the exit status. Only a bug gets a stack trace. */
export function reportFailure(error: unknown): number {
  if (error instanceof CommandError) {
    console.error(`podferry: ${error.message}${error.fix ? `\n  fix: ${error.fix}` : ""}`);
    return EXIT.failed;
  }
  if (error instanceof InputError) console.error(error.message);
  else if (error instanceof SetupError) console.error(`podferry: ${error.message}\n  fix: ${error.fix}`);
  else if (error instanceof ProviderError || isSystemError(error)) console.error(`podferry: ${error.message}`);
  else console.error("podferry: unexpected error:", error instanceof Error ? error.stack : error);
  return EXIT.badInput;
}
