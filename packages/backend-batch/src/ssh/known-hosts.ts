import { createHash, createHmac } from "node:crypto";

interface KnownKey {
  readonly marker?: string;
  readonly type: string;
  readonly key: Buffer;
}

export type HostVerdict = "trusted" | "unknown" | "changed" | "revoked" | "certificate-only";

export function knownHostsName(host: string, port: number): string {
  return port === 22 ? host.toLowerCase() : `[${host.toLowerCase()}]:${port}`;
}

function matchesWildcards(pattern: string, name: string): boolean {
  const source = pattern.replace(/\*+|\W/g, (text) => (text[0] === "*" ? ".*" : text === "?" ? "." : `\\${text}`));
  return new RegExp(`^${source}$`, "i").test(name);
}

function matches(hosts: string, name: string): boolean {
  if (hosts.startsWith("|1|")) {
    const [, , salt = "", hash] = hosts.split("|");
    return createHmac("sha1", Buffer.from(salt, "base64")).update(name).digest("base64") === hash;
  }
  const hits = hosts.split(",").filter((pattern) => matchesWildcards(pattern.replace(/^!/, ""), name));
  return hits.length > 0 && !hits.some((pattern) => pattern.startsWith("!"));
}

/** The entries of an OpenSSH known_hosts file that apply to one host. Like OpenSSH, it skips lines it cannot read. */
export function knownKeysOf(text: string, name: string): KnownKey[] {
  return text.split("\n").flatMap((line) => {
    const fields = line.trim().split(/\s+/);
    const marker = fields[0]?.startsWith("@") ? fields.shift() : undefined;
    const [hosts, type, key] = fields;
    if (!hosts || !type || !key || hosts.startsWith("#") || !matches(hosts, name)) return [];
    return [{ marker, type, key: Buffer.from(key, "base64") }];
  });
}

export function judgeHostKey(known: readonly KnownKey[], key: Buffer): HostVerdict {
  const same = known.filter((entry) => entry.key.equals(key));
  if (same.some((entry) => entry.marker === "@revoked")) return "revoked";
  if (same.some((entry) => entry.marker === undefined)) return "trusted";
  if (known.some((entry) => entry.marker === undefined)) return "changed";
  return known.some((entry) => entry.marker === "@cert-authority") ? "certificate-only" : "unknown";
}

export function fingerprint(key: Buffer): string {
  return `SHA256:${createHash("sha256").update(key).digest("base64").replace(/=+$/, "")}`;
}
