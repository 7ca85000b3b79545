import { type Duplex, PassThrough, Writable } from "node:stream";
import type { Session, SessionOptions } from "@podferry/core";
import { type Frame, readFrames } from "./frames.ts";

/** Docker detaches a terminal on a key sequence, which cannot be turned off. Its default holds back every Ctrl-P. */
export const UNTYPED_DETACH_KEYS = "ctrl-^,ctrl-_,ctrl-^,ctrl-_,ctrl-^,ctrl-_";

export interface SessionStreams extends Pick<Session, "stdin" | "stdout" | "stderr"> {
  /** Resolves when the daemon has no more output, or the connection is lost. */
  readonly ended: Promise<void>;
  hangUp(): void;
}

async function* asStdout(socket: Duplex): AsyncGenerator<Frame> {
  for await (const data of socket) yield { channel: "stdout", data };
}

function writable(stream: PassThrough): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      stream.off("drain", done).off("close", done).off("hangUp", done);
      resolve();
    };
    stream.on("drain", done).on("close", done).on("hangUp", done);
  });
}

/** Separates the streams that share an exec's or an attach's connection. */
export function sessionStreams(socket: Duplex, options: SessionOptions): SessionStreams {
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
  const copyOutput = async (): Promise<void> => {
    for await (const { channel, data } of options.tty ? asStdout(socket) : readFrames(socket)) {
      const target = channel === "stdout" ? stdout : stderr;
      if (hungUp) return;
      if (!target.destroyed && !target.write(data)) await writable(target);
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
    for (const output of [stdout, stderr]) output.emit("hangUp");
  };
  return { stdin, stdout, stderr, ended, hangUp };
}
