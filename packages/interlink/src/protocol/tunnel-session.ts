import { type Duplex, PassThrough, type Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { messageOf, ProviderError, type Session } from "@podferry/core";
import type { Failure } from "./extension.ts";
import type { Tunnel } from "./tunnel.ts";

// In an exec or attach, channels 0, 1 and 2 are stdin, stdout and stderr. A connection uses channel 0 both ways.

export function errorOf({ kind, message, code }: Failure): ProviderError {
  return Object.assign(new ProviderError(kind, message), code === undefined ? {} : { code });
}

/** A reader that stops early destroys its stream. That must not stall the process, so the rest is dropped. */
function outputOf(channel: Duplex): Readable {
  const output = channel.pipe(new PassThrough());
  return output.once("close", () => channel.unpipe(output).resume());
}

/** The client's end of an exec or attach. Call it before the next control message can arrive. */
export function sessionOver(tunnel: Tunnel): Session {
  const [stdin, stdout, stderr] = tunnel.channels;
  const exitCode = new Promise<number>((resolve, reject) => {
    tunnel.onControl = (message) => {
      if (message.type === "exited") resolve(message.exitCode);
      if (message.type === "failed") reject(errorOf(message));
    };
    void tunnel.closed.then(() => reject(new ProviderError("unavailable", "the session ended without an exit code")));
  });
  exitCode.catch(() => {});
  return {
    stdin,
    stdout: outputOf(stdout),
    stderr: outputOf(stderr),
    exitCode,
    resize: ({ columns, rows }) => tunnel.send({ type: "resize", columns, rows }),
    close: () => tunnel.close(),
  };
}

/** Either end of a connection to a pod's port. */
export function connectionOver(tunnel: Tunnel): Duplex {
  const [channel] = tunnel.channels;
  channel.on("error", () => {}).once("close", () => tunnel.close());
  void tunnel.closed.then(({ firstChannelEnded }) => {
    if (!firstChannelEnded) channel.destroy(new ProviderError("unavailable", "the connection was cut"));
    else channel.end();
  });
  return channel;
}

/** The server's end of an exec or attach. */
export async function relaySession(tunnel: Tunnel, session: Session): Promise<void> {
  const [stdin, stdout, stderr] = tunnel.channels;
  tunnel.onControl = (message) => {
    if (message.type === "resize") session.resize({ columns: message.columns, rows: message.rows });
  };
  void tunnel.closed.then(() => {
    // Losing the client is a hang-up, not the end of input: an attached container must keep its stdin.
    stdin.unpipe(session.stdin);
    session.close();
  });
  const dropInput = (): unknown => stdin.unpipe(session.stdin).resume();
  stdin.pipe(session.stdin.on("error", dropInput).on("close", dropInput));
  const relay = async (from: Readable, to: Duplex): Promise<void> => {
    from.pipe(to, { end: false });
    await finished(from, { writable: false }).catch(() => {});
    await finished(to.end(), { readable: false });
  };
  const outcome = session.exitCode.then(
    (exitCode) => tunnel.send({ type: "exited", exitCode }),
    (error) => tunnel.send({ type: "failed", kind: "unavailable", message: messageOf(error) }),
  );
  await Promise.all([relay(session.stdout, stdout), relay(session.stderr, stderr), outcome]);
  tunnel.close();
}

/** The server's end of a connection to a pod's port. */
export function relayConnection(tunnel: Tunnel, connection: Duplex): void {
  const channel = connectionOver(tunnel);
  channel.pipe(connection).pipe(channel);
  channel.once("close", () => channel.errored && connection.destroy());
  connection.on("error", () => {});
  connection.once("close", () => {
    if (!connection.readableEnded) channel.destroy();
    else
      void finished(channel, { readable: false }).then(
        () => tunnel.close(),
        () => {},
      );
  });
  void tunnel.closed.then(async () => {
    // The client is gone, but what it sent before leaving is still delivered.
    await finished(connection, { readable: false }).catch(() => {});
    connection.destroy();
  });
}
