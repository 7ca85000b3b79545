import { type Check, type Logger, messageOf, SetupError } from "@podferry/core";
import { authenticator } from "./auth/authenticate.ts";
import type { ServerConfig } from "./config.ts";
import { listenAddress, tlsFiles } from "./endpoint.ts";
import { loadTls } from "./http/listener.ts";

function outcome(name: string, trial: Promise<unknown>, detail: string): Promise<Check> {
  return trial.then(
    (): Check => ({ name, result: "ok", detail }),
    (error: unknown): Check => {
      const fix = error instanceof SetupError ? error.fix : undefined;
      return { name, result: "failed", detail: messageOf(error), fix };
    },
  );
}

/** Reads the `server` section as `serve` does. It does not listen, since a running server has the address. */
export async function* checkServer(
  config: ServerConfig,
  resolvePath: (path: string) => string,
  log: Logger,
): AsyncIterable<Check> {
  const auth = authenticator(config, listenAddress(config, resolvePath), resolvePath, log);
  yield outcome("server authentication", auth, `${config.auth?.type ?? "none"}, on ${config.listen}`);
  const tls = tlsFiles(config, resolvePath);
  if (tls !== undefined) yield outcome("server TLS files", loadTls(tls), "readable and valid");
}
