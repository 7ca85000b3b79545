import { SetupError } from "@podferry/core";

export const STATE_FORMAT = 1;

/** Refuses what a later release wrote, before anything is changed. */
export function checkFormat(path: string, header: unknown): void {
  const format = typeof header === "object" && header !== null && "format" in header ? header.format : undefined;
  if (format === STATE_FORMAT) return;
  if (typeof format !== "number") throw damaged(path, "it names no format");
  throw new SetupError(
    `${path} has format ${format}, and this podferry reads format ${STATE_FORMAT}`,
    "run the newer podferry that wrote it, or use another stateDir",
  );
}

export class DamageError extends SetupError {}

export function damaged(where: string, problem: string): DamageError {
  return new DamageError(
    `${where} is damaged: ${problem}`,
    "restore it from a backup, or move it out of the state directory to go on without it",
  );
}
