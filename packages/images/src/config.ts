/** What an image says of the process that it runs. */
export interface ImageConfig {
  readonly entrypoint: readonly string[];
  readonly cmd: readonly string[];
  readonly env: readonly (readonly [name: string, value: string])[];
  readonly user: string;
  readonly workingDir: string;
  readonly stopSignal: string;
  readonly volumes: readonly string[];
}

export function fieldsOf(value: unknown): Readonly<Record<string, unknown>> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

const textOf = (value: unknown): string => (typeof value === "string" ? value : "");

function textsOf(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === "string") : [];
}

export function parseVariables(entries: readonly string[]): [string, string][] {
  return entries.flatMap((entry) => {
    const at = entry.indexOf("=");
    return at > 0 ? [[entry.slice(0, at), entry.slice(at + 1)]] : [];
  });
}

/** From the `config` member of an OCI image's configuration. */
export function imageConfigOf(value: unknown): ImageConfig {
  const { Entrypoint, Cmd, Env, User, WorkingDir, StopSignal, Volumes } = fieldsOf(value);
  return {
    entrypoint: textsOf(Entrypoint),
    cmd: textsOf(Cmd),
    env: parseVariables(textsOf(Env)),
    user: textOf(User),
    workingDir: textOf(WorkingDir),
    stopSignal: textOf(StopSignal),
    volumes: Object.keys(fieldsOf(Volumes)),
  };
}
