import { once } from "node:events";
import { type Duplex, PassThrough, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Session, SessionOptions } from "@podferry/core";
import { withTimeLimit } from "@podferry/system/waiting";
import { type Frame, readFrames } from "./frames.ts";

/** Docker detaches a terminal on a key sequence, which cannot be turned off. Its default holds back every Ctrl-P. */
export const UNTYPED_DETACH_KEYS = "ctrl-^,ctrl-_,ctrl-^,ctrl-_,ctrl-^,ctrl-_";

// Two seconds after a process has exited, Docker discards the output that is still held back. So while the reader
// stalls we watch for the exit, and then take the rest into memory.
const STALL_CHECK_MS = 300;
const LAST_OUTPUT_BYTES = 8 * 2 ** 20;

interface SessionStreams extends Pick<Session, "stdin" | "stdout" | "stderr"> {
  /** Resolves when the daemon has no more output, or the connection is lost. */
  readonly ended: Promise<void>;
  hangUp(): void;
}

async function* asStdout(socket: Duplex): AsyncGenerator<Frame> {
  for await (const data of socket) yield { channel: "stdout", data };
}

/** Separates the streams that share an exec's or an attach's connection. */
export function sessionStreams(
  socket: Duplex,
  options: SessionOptions,
  hasExited: () => Promise<boolean>,
): SessionStreams {
  const stdout = new PassThrough();
  const stderr = new PassThrough();
  const stdin = new Writable({
    write(chunk: Buffer, _encoding, done) {
      if (options.stdin && socket.writable) socket.write(chunk, () => done());
      else done();
    },
    final(done) {
      // With a TTY, Docker takes the end of input for a hang-up, and drops the remaining output.
      if (options.stdin && !options.tty) socket.end();
      done();
    },
  });
  let hungUp = false;
  let exited = false;
  // Docker 26 gives no answer during those two seconds, so a question that stays open counts as an exit meanwhile.
  let question: Promise<void> | undefined;
  const ask = async (): Promise<void> => {
    exited = await hasExited().catch(() => false);
    question = undefined;
  };
  const isFull = (output: PassThrough): boolean =>
    !hungUp && output.writableNeedDrain && !((exited || question) && output.writableLength < LAST_OUTPUT_BYTES);
  const copyOutput = async (): Promise<void> => {
    for await (const { channel, data } of options.tty ? asStdout(socket) : readFrames(socket)) {
      const output = channel === "stdout" ? stdout : stderr;
      if (!output.destroyed) output.write(data);
      while (isFull(output)) {
        await withTimeLimit(STALL_CHECK_MS, undefined, (signal) => once(output, "drain", { signal })).catch(() => {});
        if (!isFull(output) || exited) continue;
        question ??= ask();
        await Promise.race([question, sleep(STALL_CHECK_MS)]);
      }
    }
  };
  // The exit code, which is asked for separately, tells whether a lost connection mattered.
  socket.on("error", () => {});
  const ended = copyOutput()
    .catch(() => {})
    .then(() => {
      stdout.end();
      stderr.end();
    });
  const hangUp = (): void => {
    hungUp = true;
    socket.destroy();
  };
  return { stdin, stdout, stderr, ended, hangUp };
}
