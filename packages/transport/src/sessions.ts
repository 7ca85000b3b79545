import { once } from "node:events";
import { type Duplex, PassThrough, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import type { Session } from "@podferry/core";
import { errorOf, failureOf } from "./failure.ts";
import { encodeFrame, encodeJsonFrame, readFrames } from "./frames.ts";
import { type Control, relaySession, type SessionWire, sessionOver } from "./session-wire.ts";

const KIND = { stdin: 0, stdinEnd: 1, resize: 2, stdout: 3, stderr: 4, exit: 5, stdoutEnd: 6, stderrEnd: 7 } as const;

/** Waits until the bytes were taken, or can never be. */
async function deliver(target: Writable, bytes: Buffer): Promise<void> {
  if (!target.writable || target.write(bytes)) return;
  const waiting = new AbortController();
  const events = ["drain", "close"].map((name) => once(target, name, { signal: waiting.signal }));
  await Promise.race(events).catch(() => {});
  waiting.abort();
}

/** A session as frames inside one of a link's channels. The exit code comes last. */
class FramedSession implements SessionWire {
  readonly incoming = [new PassThrough(), new PassThrough(), new PassThrough()] as const;
  readonly outgoing = [this.#writer("stdin"), this.#writer("stdout"), this.#writer("stderr")] as const;
  readonly closed: Promise<void>;
  onControl: (message: Control) => void = () => {};
  #exitCode: number | undefined;

  constructor(private readonly channel: Duplex) {
    // A cut must be noticed even while a full stream holds up the frames.
    this.closed = Promise.all([this.#receive(), finished(channel, { writable: false })]).then(
      () => {},
      (error) => this.onControl({ type: "failed", ...failureOf(error) }),
    );
  }

  send(message: Control): void {
    if (message.type === "exited") this.#exitCode = message.exitCode;
    else if (message.type === "failed") this.channel.destroy(errorOf(message));
    else void deliver(this.channel, encodeJsonFrame(KIND.resize, 0, { columns: message.columns, rows: message.rows }));
  }

  close(): void {
    if (this.#exitCode === undefined) this.channel.destroy();
    else this.channel.end(encodeJsonFrame(KIND.exit, 0, this.#exitCode));
  }

  #writer(name: "stdin" | "stdout" | "stderr"): Writable {
    const send = (frame: Buffer, done: () => void): void => void deliver(this.channel, frame).then(done);
    return new Writable({
      write: (bytes: Buffer, _encoding, done) => send(encodeFrame(KIND[name], 0, bytes), done),
      final: (done) => send(encodeFrame(KIND[`${name}End`], 0), done),
    });
  }

  async #receive(): Promise<void> {
    const [stdin, stdout, stderr] = this.incoming;
    try {
      for await (const { kind, payload } of readFrames(this.channel)) {
        if (kind === KIND.stdinEnd) stdin.end();
        else if (kind === KIND.stdoutEnd) stdout.end();
        else if (kind === KIND.stderrEnd) stderr.end();
        else if (kind === KIND.resize) this.onControl({ ...JSON.parse(payload.toString()), type: "resize" });
        else if (kind === KIND.exit) this.onControl({ type: "exited", exitCode: JSON.parse(payload.toString()) });
        else await deliver(kind === KIND.stdin ? stdin : kind === KIND.stdout ? stdout : stderr, payload);
      }
    } finally {
      stdout.end();
      stderr.end();
    }
  }
}

/** Makes a session available to `remoteSession` at the channel's other end. */
export function serveSession(session: Session, channel: Duplex): void {
  relaySession(session, new FramedSession(channel));
}

export function remoteSession(channel: Duplex): Session {
  return sessionOver(new FramedSession(channel));
}
