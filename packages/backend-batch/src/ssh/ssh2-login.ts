import { homedir } from "node:os";
import { join } from "node:path";
import { messageOf } from "@podferry/core";
import { readTextFile } from "@podferry/system/text";
import ssh2, { type ConnectConfig, type ServerHostKeyAlgorithm } from "ssh2";
import type { SshLogin } from "../config.ts";
import { fingerprint, type HostVerdict, judgeHostKey, knownHostsName, knownKeysOf } from "./known-hosts.ts";
import { quote } from "./quote.ts";

interface PreparedLogin {
  readonly options: ConnectConfig;
  /** Puts a failure of this login in the user's terms. */
  explain(error: unknown): Error;
}

const KEY_TYPE_OF: ReadonlyMap<ServerHostKeyAlgorithm, string> = new Map([
  ["ssh-ed25519", "ssh-ed25519"],
  ["ecdsa-sha2-nistp256", "ecdsa-sha2-nistp256"],
  ["ecdsa-sha2-nistp384", "ecdsa-sha2-nistp384"],
  ["ecdsa-sha2-nistp521", "ecdsa-sha2-nistp521"],
  ["rsa-sha2-512", "ssh-rsa"],
  ["rsa-sha2-256", "ssh-rsa"],
]);

async function readText(path: string, key: string): Promise<string> {
  try {
    return (await readTextFile(path)).replaceAll("\r\n", "\n");
  } catch (error) {
    throw new Error(`cannot read the SSH ${key}: ${messageOf(error)}`);
  }
}

async function credentials(login: SshLogin, resolvePath: (path: string) => string): Promise<ConnectConfig> {
  const agent = login.agentSocket && resolvePath(login.agentSocket);
  if (login.privateKeyFile === undefined) {
    if (agent || process.env.SSH_AUTH_SOCK) return { agent: agent ?? process.env.SSH_AUTH_SOCK };
    throw new Error(`there is no key to log in to ${login.host} with; set privateKeyFile, or start an SSH agent`);
  }
  const path = resolvePath(login.privateKeyFile);
  const privateKey = `${(await readText(path, "privateKeyFile")).trim()}\n`;
  const passphrase =
    login.passphraseFile && (await readText(resolvePath(login.passphraseFile), "passphraseFile")).replace(/\n$/, "");
  const key = ssh2.utils.parseKey(privateKey, passphrase);
  if (key instanceof Error || !key.isPrivateKey()) {
    const problem = key instanceof Error ? key.message : "it is a public key";
    const fix = /passphrase/i.test(problem) ? "put its passphrase in passphraseFile" : "name a key in OpenSSH's format";
    throw new Error(`cannot use the private key ${path}: ${problem}; ${fix}`);
  }
  return { agent, privateKey, passphrase };
}

function distrust(verdict: Exclude<HostVerdict, "trusted">, login: SshLogin, file: string, key: Buffer): string {
  const name = knownHostsName(login.host, login.port);
  const subject = `the host key of ${name} (${fingerprint(key)})`;
  const scan = `ssh-keyscan -p ${login.port} ${quote(login.host)} >> ${quote(file)}`;
  switch (verdict) {
    case "unknown":
      return `${subject} is not in ${file}; if the site publishes that fingerprint, trust it with: ${scan}`;
    case "changed":
      return `${subject} differs from the one in ${file}, so someone may be intercepting the connection; only if the site confirms the change, run: ssh-keygen -R ${quote(name)} -f ${quote(file)} && ${scan}`;
    case "revoked":
      return `${subject} is marked as revoked in ${file}; ask the site for its current key`;
    case "certificate-only":
      return `${file} trusts ${name} only by certificate; use ssh.command, which can check certificates`;
  }
}

export async function prepareLogin(login: SshLogin, resolvePath: (path: string) => string): Promise<PreparedLogin> {
  const file = login.knownHostsFile ? resolvePath(login.knownHostsFile) : join(homedir(), ".ssh", "known_hosts");
  const text = await readTextFile(file).catch((error) => (error.code === "ENOENT" ? "" : Promise.reject(error)));
  const known = knownKeysOf(text, knownHostsName(login.host, login.port));
  // A server has several keys and shows the first kind that we ask for, so ask for the kinds that we can check.
  const isKnown = (algorithm: ServerHostKeyAlgorithm): number =>
    Number(known.some((entry) => entry.marker === undefined && entry.type === KEY_TYPE_OF.get(algorithm)));
  let untrusted: string | undefined;
  return {
    options: {
      host: login.host,
      port: login.port,
      username: login.user,
      ...(await credentials(login, resolvePath)),
      algorithms: { serverHostKey: [...KEY_TYPE_OF.keys()].sort((a, b) => isKnown(b) - isKnown(a)) },
      hostVerifier(key: Buffer): boolean {
        const verdict = judgeHostKey(known, key);
        if (verdict !== "trusted") untrusted = distrust(verdict, login, file, key);
        return verdict === "trusted";
      },
    },
    explain(error) {
      const place = `${login.user}@${login.host}:${login.port}`;
      if (untrusted) return new Error(untrusted);
      if (!/authentication methods failed/.test(messageOf(error))) {
        const isUnknown = /ENOTFOUND|EAI_AGAIN/.test(messageOf(error));
        const hint = isUnknown ? "; for an alias of ~/.ssh/config, give ssh only its host" : "";
        return new Error(`cannot connect to ${place}: ${messageOf(error)}${hint}`);
      }
      const offered = login.privateKeyFile ?? "the SSH agent's keys";
      return new Error(
        `${place} did not accept ${offered}; have the key authorized, or use ssh.command for a certificate or a second factor`,
      );
    },
  };
}
