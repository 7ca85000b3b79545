import type { Check, Logger } from "@podferry/core";
import { runCheck } from "@podferry/provider-kit/checks";
import { authenticator } from "./auth/authenticate.ts";
import type { ServerConfig } from "./config.ts";
import { listenAddress, loadTls, tlsFiles } from "./http/listener.ts";

/** Reads the `server` section as `serve` does. It does not listen, since a running server has the address. */
export async function* checkServer(
  config: ServerConfig,
  resolvePath: (path: string) => string,
  log: Logger,
): AsyncIterable<Check> {
  const address = listenAddress(config, resolvePath);
  yield runCheck("server authentication", async () => {
    await authenticator(config, address, resolvePath, log);
    return `${config.auth?.type ?? "none"}, on ${config.listen}`;
  });
  const tls = tlsFiles(config, resolvePath);
  if (tls !== undefined) yield runCheck("server TLS files", () => loadTls(tls).then(() => "readable and valid"));
}
