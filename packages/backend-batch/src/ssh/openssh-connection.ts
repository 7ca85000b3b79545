import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Duplex } from "node:stream";
import { type HostPort, joinHostPort } from "@podferry/system/host-port";
import type { Channel, Connection } from "./connection.ts";
import { findExpiredCertificate } from "./expired-certificate.ts";
import { processChannel } from "./process-channel.ts";
import { quote } from "./quote.ts";
import { type ProgramResult, runProgram } from "./run-program.ts";

interface OpenSshRoute {
  readonly command: readonly string[];
  readonly keepAliveSeconds: number;
  /** Relative paths in the command are relative to this, like all others in the config. */
  readonly cwd: string;
}

type Setting = (name: string) => string[];

const options = (...settings: readonly string[]): string[] => settings.flatMap((setting) => ["-o", setting]);

/** Also the longest that a master outlives a podferry that was killed. */
const IDLE_MASTER_SECONDS = 600;
// These come after the command's own options, which win, and before those of ssh_config, which lose.
const ALWAYS = ["-T", ...options("BatchMode=yes", "StrictHostKeyChecking=yes", "RemoteCommand=none")];

async function explain(route: OpenSshRoute, setting: Setting, stderr: string): Promise<string> {
  const words = stderr.split(/\r?\n/).slice(-3).join(" ");
  const byHand = route.command.map((word) => (/^[\w@=:./-]+$/.test(word) ? word : quote(word))).join(" ");
  if (/Host key verification failed/.test(stderr)) {
    return `${words} To trust the host, run this once and compare the fingerprint with the site's: ${byHand}`;
  }
  if (!/Permission denied|Too many authentication failures/.test(stderr)) return `ssh.command failed: ${words}`;
  const files = [...setting("certificatefile"), ...setting("identityfile").map((key) => `${key}-cert.pub`)];
  const expired = await findExpiredCertificate(files, route.cwd);
  if (expired) return `${expired}; renew it, and podferry will log in again by itself (${words})`;
  return `${words} Renew the credential; for a second factor, set a ControlPath and log in by hand: ${byHand} -M -N -f`;
}

/** Uses the ControlMaster that the user's settings name, which a person may have opened, or else one of our own. */
export async function connectWithOpenSsh(route: OpenSshRoute): Promise<Connection> {
  const ssh = (...args: readonly string[]): Promise<ProgramResult> =>
    runProgram([...route.command, ...ALWAYS, ...args], route);
  const resolved = await ssh("-G");
  if (!resolved.ok) throw new Error(`ssh.command must be OpenSSH with a destination: ${resolved.stderr}`);
  const setting: Setting = (name) =>
    resolved.stdout.split("\n").flatMap((line) => (line.startsWith(`${name} `) ? [line.slice(name.length + 1)] : []));
  if (setting("stricthostkeychecking").includes("false")) {
    throw new Error("ssh.command turns off StrictHostKeyChecking; remove that option and trust the host's key instead");
  }
  const ownDir = setting("controlpath").length > 0 ? undefined : await mkdtemp(join(tmpdir(), "podferry-ssh-"));
  const socket = ["-S", ownDir ? join(ownDir, "s") : (setting("controlpath")[0] ?? "")];
  const isAlive = async (): Promise<boolean> => (await ssh(...socket, "-O", "check")).ok;
  const close = async (): Promise<void> => {
    if (ownDir === undefined) return;
    await ssh(...socket, "-O", "exit");
    await rm(ownDir, { recursive: true, force: true });
  };
  if (ownDir || !(await isAlive())) {
    const master = options(
      "ControlMaster=auto",
      `ControlPersist=${IDLE_MASTER_SECONDS}`,
      "ConnectTimeout=30",
      `ServerAliveInterval=${Math.ceil(route.keepAliveSeconds)}`,
      "ServerAliveCountMax=3",
    );
    const login = await ssh(...socket, ...master, "-N", "-f");
    if (!login.ok) {
      await close();
      throw new Error(await explain(route, setting, login.stderr));
    }
  }
  // When the master is gone or refuses a session, ssh would quietly log in anew. A failing proxy stops that.
  const session = [...route.command, ...ALWAYS, ...socket, ...options("ControlMaster=no", "ProxyCommand=false")];
  const run = (...args: readonly string[]): Channel => processChannel([...session, ...args], process.env, route.cwd);
  async function forward(to: HostPort): Promise<Duplex> {
    const { stdin, stdout, stderr, close: hangUp } = run("-W", joinHostPort(to));
    stderr.resume();
    return Duplex.from({ readable: stdout, writable: stdin }).once("close", hangUp);
  }
  return { start: run, forward, isAlive, close };
}
