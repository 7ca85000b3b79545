import type { RegistryCredential } from "@podferry/core";
import type { SiteShell } from "../shell/site-shell.ts";

interface TagQuery {
  readonly registry: string;
  readonly repository: string;
  /** Or a digest. */
  readonly tag: string;
  readonly insecure: boolean;
  readonly credential: RegistryCredential | undefined;
}

const MANIFEST_TYPES = [
  "application/vnd.oci.image.index.v1+json",
  "application/vnd.oci.image.manifest.v1+json",
  "application/vnd.docker.distribution.manifest.list.v2+json",
  "application/vnd.docker.distribution.manifest.v2+json",
].join(", ");

type CurlOption = readonly [name: string, value?: string];

/** Options go to curl as a file on stdin, since they hold credentials. */
function curlConfig(options: readonly CurlOption[]): string {
  return options.map(([name, value]) => (value === undefined ? name : `${name} = ${JSON.stringify(value)}`)).join("\n");
}

function header(response: string, name: string): string | undefined {
  return new RegExp(`^${name}: *(.*?)\\r?$`, "im").exec(response)?.[1];
}

function tokenIn(body: string): string | undefined {
  return /"(?:access_)?token"\s*:\s*"([\w.~+/=-]+)"/.exec(body)?.[1];
}

/**
 * Asks the registry what a tag stands for, from the submit host, whose view and proxies are the ones that count.
 * Apptainer cannot tell. Nothing means that the host has no curl, or that the registry would not say.
 */
export async function resolveDigest(
  shell: SiteShell,
  setup: string,
  query: TagQuery,
  signal: AbortSignal,
): Promise<string | undefined> {
  const curl = async (...options: readonly CurlOption[]): Promise<string> => {
    const stdin = curlConfig([["proto", query.insecure ? "=http,https" : "=https"], ...options]);
    const script = `${setup}curl --disable --silent --globoff --max-time 30 --max-filesize 1000000 --config -`;
    return (await shell.run(script, { stdin, signal })).stdout.toString();
  };
  const host = query.registry === "docker.io" ? "registry-1.docker.io" : query.registry;
  const url = `${query.insecure ? "http" : "https"}://${host}/v2/${query.repository}/manifests/${query.tag}`;
  const head = (...auth: readonly CurlOption[]): Promise<string> =>
    curl(["head"], ["url", url], ["header", `Accept: ${MANIFEST_TYPES}`], ...auth);
  const { credential } = query;
  const login: CurlOption[] = credential ? [["user", `${credential.username}:${credential.password}`]] : [];

  let response = await head();
  const challenge = header(response, "www-authenticate") ?? "";
  const realm = /^Bearer .*realm="([^"]+)"/i.exec(challenge)?.[1];
  if (realm !== undefined) {
    const service = /service="([^"]*)"/.exec(challenge)?.[1] ?? "";
    const search = new URLSearchParams({ service, scope: `repository:${query.repository}:pull` });
    const token = tokenIn(await curl(["url", `${realm}${realm.includes("?") ? "&" : "?"}${search}`], ...login));
    if (token !== undefined) response = await head(["header", `Authorization: Bearer ${token}`]);
  } else if (challenge !== "" && credential) {
    response = await head(...login);
  }
  return /^sha256:[0-9a-f]{64}$/.exec(header(response, "docker-content-digest") ?? "")?.[0];
}
