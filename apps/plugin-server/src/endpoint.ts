import { SetupError } from "@podferry/core";
import { type ListenAddress, parseListenAddress, type ServerConfig } from "./config.ts";
import type { TlsFiles } from "./http/listener.ts";

type ResolvePath = (path: string) => string;

export function listenAddress(config: ServerConfig, resolvePath: ResolvePath): ListenAddress {
  const parsed = parseListenAddress(config.listen);
  if (parsed === undefined) throw new SetupError("server.listen: not an address", "write HOST:PORT or unix:///PATH");
  return "path" in parsed ? { path: resolvePath(parsed.path) } : parsed;
}

export function tlsFiles({ tls, auth }: ServerConfig, resolvePath: ResolvePath): TlsFiles | undefined {
  if (tls === undefined) return undefined;
  const clientCaFile = auth?.type === "mtls" ? resolvePath(auth.clientCaFile) : undefined;
  return { certFile: resolvePath(tls.certFile), keyFile: resolvePath(tls.keyFile), clientCaFile };
}
