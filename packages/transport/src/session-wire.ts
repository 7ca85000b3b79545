import { PassThrough, type Readable, type Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { ProviderError, type Session } from "@podferry/core";
import { errorOf, type Failure, failureOf } from "./failure.ts";

export type Control =
  | { readonly type: "resize"; readonly columns: number; readonly rows: number }
  | { readonly type: "exited"; readonly exitCode: number }
  | ({ readonly type: "failed" } & Failure);

/** How a protocol carries one exec or attach. The streams are stdin, stdout and stderr. */
export interface SessionWire {
  readonly incoming: readonly [Readable, Readable, Readable];
  readonly outgoing: readonly [Writable, Writable, Writable];
  /** Once the peer is gone. Later writes are dropped. */
  readonly closed: Promise<void>;
  onControl: (message: Control) => void;
  send(message: Control): void;
  /** Hangs up after what has been sent. */
  close(): void;
}

/** A reader that stops early destroys its stream. That must not stall the process, so the rest is dropped. */
function pipeOrDrop<Target extends Writable>(source: Readable, target: Target): Target {
  const drop = (): unknown => source.unpipe(target).resume();
  return source.pipe(target.on("error", drop).on("close", drop));
}

/** The client's end. Call it before the next control message can arrive. */
export function sessionOver(wire: SessionWire): Session {
  const exitCode = new Promise<number>((resolve, reject) => {
    wire.onControl = (message) => {
      if (message.type === "exited") resolve(message.exitCode);
      if (message.type === "failed") reject(errorOf(message));
    };
    void wire.closed.then(() => reject(new ProviderError("unavailable", "the session ended without an exit code")));
  });
  exitCode.catch(() => {});
  return {
    stdin: wire.outgoing[0],
    stdout: pipeOrDrop(wire.incoming[1], new PassThrough()),
    stderr: pipeOrDrop(wire.incoming[2], new PassThrough()),
    exitCode,
    resize: ({ columns, rows }) => wire.send({ type: "resize", columns, rows }),
    close: () => wire.close(),
  };
}

/** The server's end. */
export function relaySession(session: Session, wire: SessionWire): void {
  const [[stdin], [, stdout, stderr]] = [wire.incoming, wire.outgoing];
  wire.onControl = (message) => {
    if (message.type === "resize") session.resize({ columns: message.columns, rows: message.rows });
  };
  void wire.closed.then(() => {
    // Losing the client is a hang-up, not the end of input: an attached container must keep its stdin.
    stdin.unpipe(session.stdin).resume();
    session.close();
  });
  pipeOrDrop(stdin, session.stdin);
  const relay = async (from: Readable, to: Writable): Promise<void> => {
    from.pipe(to, { end: false });
    await finished(from, { writable: false }).catch(() => {});
    await finished(to.end(), { readable: false });
  };
  const outcome = session.exitCode.then(
    (exitCode) => wire.send({ type: "exited", exitCode }),
    (error) => wire.send({ type: "failed", ...failureOf(error) }),
  );
  const outputs = [relay(session.stdout, stdout), relay(session.stderr, stderr)];
  void Promise.allSettled([...outputs, outcome]).then(() => wire.close());
}
