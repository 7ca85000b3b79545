import { HttpError } from "@podferry/provider-kit/http-error";

export interface CommandQuery {
  readonly command: readonly string[];
  readonly stdin: boolean;
  readonly stdout: boolean;
  readonly stderr: boolean;
  readonly tty: boolean;
}

/** The kubelet's parameters, which are not those of the API server. */
export function parseCommandQuery(query: URLSearchParams, kind: "exec" | "attach"): CommandQuery {
  const flag = (name: string): boolean => query.get(name) === "1";
  const tty = flag("tty");
  const streams = { stdin: flag("input"), stdout: flag("output"), stderr: flag("error") && !tty };
  if (!Object.values(streams).includes(true)) {
    throw new HttpError(400, "you must specify at least 1 of stdin, stdout, stderr");
  }
  const command = query.getAll("command");
  if (kind === "exec" && !command[0]) throw new HttpError(400, "you must specify a command");
  if (command.some((word) => word.includes("\0"))) throw new HttpError(400, "a command cannot hold a NUL byte");
  return { command, tty, ...streams };
}
