import { connect } from "node:net";
import { Duplex, PassThrough, type Readable } from "node:stream";
import { messageOf } from "@podferry/core";
import type { HostPort } from "@podferry/system/host-port";
import { batchWrites } from "@podferry/system/streams";
import ssh2, { type Client, type ClientChannel } from "ssh2";
import type { SshLogin } from "../config.ts";
import type { Channel, Connection } from "./connection.ts";
import { prepareLogin } from "./ssh2-login.ts";

interface Ssh2Route {
  readonly target: SshLogin;
  readonly jump: SshLogin | undefined;
  readonly keepAliveSeconds: number;
  resolvePath(path: string): string;
}

const LOGIN_TIMEOUT_MS = 30_000;

async function logIn(login: SshLogin, route: Ssh2Route, sock?: Readable): Promise<Client> {
  const { options, explain } = await prepareLogin(login, route.resolvePath);
  const client = new ssh2.Client();
  return new Promise((resolve, reject) => {
    const fail = (error: unknown): void => {
      client.destroy();
      reject(explain(error));
    };
    client.on("ready", () => resolve(client));
    client.on("error", fail);
    client.on("close", () => fail("the server closed the connection"));
    client.connect({
      ...options,
      // ssh2 writes each packet in three parts. Without noDelay, each call takes twenty times as long.
      sock: sock ?? batchWrites(connect({ host: login.host, port: login.port, noDelay: true })),
      readyTimeout: LOGIN_TIMEOUT_MS,
      keepaliveInterval: route.keepAliveSeconds * 1000,
      keepaliveCountMax: 3,
    });
  });
}

function tunnel(from: Client, name: string, { host, port }: HostPort): Promise<ClientChannel> {
  return new Promise((resolve, reject) => {
    from.forwardOut("127.0.0.1", 0, host, port, (error, stream) => {
      if (error) reject(new Error(`${name} cannot reach ${host}:${port}: ${error.message}`));
      else resolve(stream);
    });
  });
}

/** ssh2's own stream stays open at the site when it is destroyed, and hears of no cut while it is paused. */
function forwarded(remote: ClientChannel, open: Set<() => void>): Duplex {
  const cut = (): void => void stream.destroy();
  const stream = new Duplex({
    read: () => remote.resume(),
    write: (bytes, _encoding, done) => remote.write(bytes, done),
    writev: (chunks, done) => remote.write(Buffer.concat(chunks.map(({ chunk }) => chunk)), done),
    final: (done) => remote.end(done),
    destroy(error, done) {
      open.delete(cut);
      remote.resume().close();
      done(error);
    },
  });
  open.add(cut);
  remote.on("data", (bytes: Buffer) => stream.destroyed || stream.push(bytes) || remote.pause());
  remote.on("end", () => stream.push(null)).on("error", cut);
  return stream;
}

function execChannel(client: Client, command: string, open: Set<() => void>): Channel {
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  let remote: ClientChannel | undefined;
  let hungUp = false;
  let free = (): void => {};
  const closed = new Promise<void>((resolve) => {
    free = () => {
      open.delete(cut);
      resolve();
    };
  });
  const close = (): void => {
    hungUp = true;
    remote?.unpipe(stdout).resume();
    remote?.stderr.unpipe(stderr).resume();
    stdin.unpipe().resume();
    remote?.close();
    stdout.end().resume();
    stderr.end();
  };
  const cut = (): void => {
    close();
    free();
  };
  const fail = (error: unknown): void => {
    if (!hungUp) stderr.write(messageOf(error));
    cut();
  };
  open.add(cut);
  stdin.on("error", () => {});
  try {
    client.exec(command, (error, stream) => {
      if (error) return fail(error);
      remote = stream;
      stream.on("error", cut).on("close", () => {
        stdin.unpipe().resume();
        free();
      });
      if (hungUp) return close();
      stdin.pipe(stream).pipe(stdout);
      stream.stderr.pipe(stderr);
    });
  } catch (error) {
    fail(error);
  }
  return { stdin, stdout, stderr, closed, close };
}

export async function connectWithSsh2(route: Ssh2Route): Promise<Connection> {
  const jump = route.jump && (await logIn(route.jump, route));
  let client: Client;
  try {
    client = await logIn(route.target, route, jump && (await tunnel(jump, "the jump host", route.target)));
  } catch (error) {
    jump?.destroy();
    throw error;
  }
  const open = new Set<() => void>();
  let alive = true;
  const end = (): void => {
    if (!alive) return;
    alive = false;
    for (const cut of open) cut();
    for (const hop of [client, jump]) hop?.end().destroy();
  };
  for (const hop of [client, jump]) hop?.on("close", end).on("end", end).on("error", end);
  return {
    start: (command) => execChannel(client, command, open),
    forward: async (to) => forwarded(await tunnel(client, "the submit host", to), open),
    isAlive: async () => alive,
    close: async () => end(),
  };
}
