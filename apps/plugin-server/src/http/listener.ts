import { once } from "node:events";
import { unwatchFile, watchFile } from "node:fs";
import { lstat, unlink } from "node:fs/promises";
import * as http from "node:http";
import * as https from "node:https";
import { connect } from "node:net";
import { createSecureContext, type SecureContextOptions } from "node:tls";
import { type Logger, messageOf, SetupError } from "@podferry/core";
import { joinHostPort } from "@podferry/system/host-port";
import { type ListenAddress, parseListenAddress, type ServerConfig } from "../config.ts";
import { readConfiguredFile } from "../configured-file.ts";

type ResolvePath = (path: string) => string;

export function listenAddress({ listen }: ServerConfig, resolvePath: ResolvePath): ListenAddress {
  const parsed = parseListenAddress(listen);
  if (parsed === undefined) throw new SetupError("server.listen: not an address", "write HOST:PORT or unix:///PATH");
  return "path" in parsed ? { path: resolvePath(parsed.path) } : parsed;
}

type TlsFiles = NonNullable<ServerConfig["tls"]> & { readonly clientCaFile?: string };

export function tlsFiles({ tls, auth }: ServerConfig, resolvePath: ResolvePath): TlsFiles | undefined {
  const clientCaFile = auth?.type === "mtls" ? resolvePath(auth.clientCaFile) : undefined;
  return tls && { certFile: resolvePath(tls.certFile), keyFile: resolvePath(tls.keyFile), clientCaFile };
}

const TIMEOUTS: http.ServerOptions = {
  // interLink reuses a connection that has idled for 120 s, and fails a pod whose create meets a closing one.
  keepAliveTimeout: 130_000,
  headersTimeout: 30_000,
  requestTimeout: 120_000,
};

/** Longer paths are cut short by the kernel. macOS has the lowest limit. */
const MAX_SOCKET_PATH_BYTES = 103;

export async function loadTls({ certFile, keyFile, clientCaFile }: TlsFiles): Promise<SecureContextOptions> {
  const options = {
    cert: await readConfiguredFile("server.tls.certFile", certFile),
    key: await readConfiguredFile("server.tls.keyFile", keyFile),
    ca: clientCaFile === undefined ? undefined : await readConfiguredFile("server.auth.clientCaFile", clientCaFile),
  };
  if (options.ca?.includes("-----BEGIN") === false) {
    throw new SetupError(`server.auth.clientCaFile: ${clientCaFile} holds no certificate`, "give it in PEM format");
  }
  try {
    createSecureContext(options);
  } catch (error) {
    throw new SetupError(`server.tls: ${messageOf(error)}`, "give a PEM certificate and its own unencrypted key");
  }
  return options;
}

export async function createServer(tls: TlsFiles | undefined, log: Logger): Promise<http.Server> {
  if (tls === undefined) return http.createServer(TIMEOUTS);
  // Certificates are checked for each request, so that health checks need none and a refusal can say why.
  const clients = { requestCert: tls.clientCaFile !== undefined, rejectUnauthorized: false };
  const server = https.createServer({ ...TIMEOUTS, ...clients, ...(await loadTls(tls)) });
  const reload = (): void => {
    loadTls(tls).then(
      (options) => server.setSecureContext(options),
      (error) => log.warn({ error: messageOf(error) }, "keeping the old certificate"),
    );
  };
  for (const file of [tls.certFile, tls.keyFile, tls.clientCaFile].filter((path) => path !== undefined)) {
    watchFile(file, { persistent: false, interval: 1000 }, reload);
    server.once("close", () => unwatchFile(file, reload));
  }
  return server;
}

/** A killed server leaves its socket behind. Anything else at that path is not ours to remove. */
async function removeDeadSocket(path: string): Promise<void> {
  if (!(await lstat(path).catch(() => undefined))?.isSocket()) return;
  const probe = connect(path);
  const refused = await once(probe, "connect").then(
    () => false,
    (error: NodeJS.ErrnoException) => error.code === "ECONNREFUSED",
  );
  probe.destroy();
  if (refused) await unlink(path);
}

/** Returns `HOST:PORT`, or the socket's path. */
export async function listen(server: http.Server, address: ListenAddress): Promise<string> {
  try {
    if ("path" in address) {
      if (Buffer.byteLength(address.path) > MAX_SOCKET_PATH_BYTES) throw new Error("the socket's path is too long");
      await removeDeadSocket(address.path);
      // Binding is synchronous, so the socket never exists with a wider mode.
      const umask = process.umask(0o177);
      server.listen(address.path);
      process.umask(umask);
    } else {
      server.listen(address);
    }
    await once(server, "listening");
  } catch (error) {
    server.close();
    throw new SetupError(`server.listen: ${messageOf(error)}`, "choose a free address that this user may listen on");
  }
  const bound = server.address();
  if (bound === null || typeof bound === "string") return String(bound);
  return joinHostPort({ host: bound.address, port: bound.port });
}
