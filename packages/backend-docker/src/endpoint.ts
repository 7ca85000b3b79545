import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { messageOf, SetupError } from "@podferry/core";
import { decodeText } from "@podferry/system/text";
import type Docker from "dockerode";
import type { DockerConfig } from "./config.ts";

export interface Endpoint {
  readonly address: string;
  readonly options: Docker.DockerOptions;
}

type TlsFiles = NonNullable<DockerConfig["tls"]>;

function usualSocket(env: NodeJS.ProcessEnv): string {
  const system = "/var/run/docker.sock";
  const rootless = env.XDG_RUNTIME_DIR ? [join(env.XDG_RUNTIME_DIR, "docker.sock")] : [];
  return [system, ...rootless, join(homedir(), ".docker/run/docker.sock")].find(existsSync) ?? system;
}

function tlsFromEnvironment(env: NodeJS.ProcessEnv): TlsFiles | undefined {
  if (!env.DOCKER_CERT_PATH && !env.DOCKER_TLS_VERIFY) return undefined;
  const dir = env.DOCKER_CERT_PATH || join(homedir(), ".docker");
  return { caFile: join(dir, "ca.pem"), certFile: join(dir, "cert.pem"), keyFile: join(dir, "key.pem") };
}

function readCertificates(files: TlsFiles, resolvePath: (path: string) => string): Docker.DockerOptions {
  const read = (key: keyof TlsFiles): string => {
    try {
      return decodeText(readFileSync(resolvePath(files[key])));
    } catch (error) {
      throw new SetupError(`backend.tls.${key}: ${messageOf(error)}`, "point it at a PEM file that podferry can read");
    }
  };
  return { ca: read("caFile"), cert: read("certFile"), key: read("keyFile") };
}

/** Every option is given, even as undefined, because dockerode fills missing ones from the environment. */
export function findEndpoint(
  config: Pick<DockerConfig, "host" | "tls">,
  resolvePath: (path: string) => string,
  env: NodeJS.ProcessEnv = process.env,
): Endpoint {
  const address = config.host ?? (env.DOCKER_HOST || `unix://${usualSocket(env)}`);
  const source = config.host === undefined ? "DOCKER_HOST" : "backend.host";
  const blank = { host: undefined, port: undefined, ca: undefined, cert: undefined, key: undefined };
  if (/^unix:\/\/./.test(address)) {
    if (config.tls) throw new SetupError("backend.tls has no effect on a unix socket", "remove it, or use tcp://");
    return { address, options: { ...blank, protocol: "http", socketPath: resolvePath(address.slice(7)) } };
  }
  if (address.startsWith("ssh://")) {
    throw new SetupError(
      `${source}: ssh:// is not supported, because the host's key would go unchecked`,
      "forward the socket with `ssh -NL /PATH/docker.sock:/var/run/docker.sock HOST`, and use unix:///PATH/docker.sock",
    );
  }
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol !== "tcp:" || url.hostname === "") {
    throw new SetupError(`${source}: "${address}" is not a Docker address`, "write unix:///PATH or tcp://HOST:PORT");
  }
  const tls = config.tls ?? tlsFromEnvironment(env);
  const options = {
    ...blank,
    ...(tls && readCertificates(tls, resolvePath)),
    protocol: tls ? "https" : "http",
    host: url.hostname.replace(/^\[|\]$/g, ""),
    port: url.port || (tls ? 2376 : 2375),
  } as const;
  return { address, options };
}
