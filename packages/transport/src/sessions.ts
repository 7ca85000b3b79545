import { once } from "node:events";
import { type Duplex, PassThrough, type Readable, Writable } from "node:stream";
import { ProviderError, type Session } from "@podferry/core";
import { encodeFrame, encodeJsonFrame, readFrames } from "./frames.ts";

const KIND = { stdin: 0, stdinEnd: 1, resize: 2, stdout: 3, stderr: 4, exit: 5 } as const;

/** Waits until the bytes were taken, or can never be. */
async function deliver(target: Writable, bytes: Buffer): Promise<void> {
  if (!target.writable || target.write(bytes)) return;
  const waiting = new AbortController();
  const events = ["drain", "close"].map((name) => once(target, name, { signal: waiting.signal }));
  await Promise.race(events).catch(() => {});
  waiting.abort();
}

/** Makes a session available to `remoteSession` at the channel's other end. */
export function serveSession(session: Session, channel: Duplex): void {
  const forward = async (kind: number, output: Readable): Promise<void> => {
    for await (const bytes of output) await deliver(channel, encodeFrame(kind, 0, bytes));
  };
  const obey = async (): Promise<void> => {
    for await (const { kind, payload } of readFrames(channel)) {
      if (kind === KIND.stdin) await deliver(session.stdin, payload);
      else if (kind === KIND.stdinEnd) session.stdin.end();
      else session.resize(JSON.parse(payload.toString()));
    }
  };
  session.stdin.on("error", () => {});
  if (channel.destroyed) session.close();
  else channel.once("close", () => session.close());
  obey().catch((error) => channel.destroy(error));
  Promise.all([session.exitCode, forward(KIND.stdout, session.stdout), forward(KIND.stderr, session.stderr)]).then(
    ([exitCode]) => channel.end(encodeJsonFrame(KIND.exit, 0, exitCode)),
    (error) => channel.destroy(error),
  );
}

export function remoteSession(channel: Duplex): Session {
  const stdout = new PassThrough();
  const stderr = new PassThrough();
  const send = (frame: Buffer, done?: () => void): void => void deliver(channel, frame).then(done);
  const receive = async (): Promise<number> => {
    try {
      for await (const { kind, payload } of readFrames(channel)) {
        if (kind === KIND.exit) return JSON.parse(payload.toString());
        await deliver(kind === KIND.stdout ? stdout : stderr, payload);
      }
      throw new ProviderError("unavailable", "the job ended before the command's exit code arrived");
    } finally {
      stdout.end();
      stderr.end();
    }
  };
  const exitCode = receive();
  exitCode.catch(() => {});
  return {
    stdin: new Writable({
      write: (bytes: Buffer, _encoding, done) => send(encodeFrame(KIND.stdin, 0, bytes), done),
      final: (done) => send(encodeFrame(KIND.stdinEnd, 0), done),
    }),
    stdout,
    stderr,
    exitCode,
    resize: (size) => send(encodeJsonFrame(KIND.resize, 0, size)),
    close: () => channel.destroy(),
  };
}
