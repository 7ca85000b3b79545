import { recogniseCopies } from "./error-brand.ts";

/** podferry cannot start as it is configured. The command line prints both parts and exits 2. */
export class SetupError extends Error {
  override readonly name = "SetupError";

  constructor(
    problem: string,
    readonly fix: string,
    options?: ErrorOptions,
  ) {
    super(problem, options);
  }
}
recogniseCopies(SetupError, "SetupError");
