export interface Place {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
  readonly field?: string;
}

export interface InputProblem {
  readonly at: Place;
  readonly problem: string;
  readonly fix?: string | undefined;
}

const MAX_SHOWN = 20;

export function describePlace({ file, line, column }: Place): string {
  return [file, line, column].filter((part) => part !== undefined).join(":");
}

export function describeProblem({ at, problem, fix }: InputProblem): string {
  const fault = [describePlace(at), at.field, problem].filter(Boolean).join(": ");
  return fix === undefined ? fault : `${fault}\n  fix: ${fix}`;
}

/** A file that the user must correct. The message is ready to print. */
export class InputError extends Error {
  override readonly name = "InputError";

  constructor(...problems: readonly InputProblem[]) {
    const more = problems.length > MAX_SHOWN ? ["(further problems are not shown)"] : [];
    super([...problems.slice(0, MAX_SHOWN).map(describeProblem), ...more].join("\n"));
  }
}
