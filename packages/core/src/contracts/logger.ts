type LogMethod = (fields: Readonly<Record<string, unknown>>, message: string) => void;

/** podferry's own log. Never pass it a pod, its objects or a credential. */
export interface Logger {
  readonly debug: LogMethod;
  readonly info: LogMethod;
  readonly warn: LogMethod;
  readonly error: LogMethod;
}

const discard: LogMethod = () => {};

export const SILENT_LOGGER: Logger = { debug: discard, info: discard, warn: discard, error: discard };
