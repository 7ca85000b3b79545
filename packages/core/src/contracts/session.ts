import type { Readable, Writable } from "node:stream";

export interface SessionOptions {
  readonly stdin: boolean;
  readonly tty: boolean;
}

/** An exec or attach in progress. The caller must read both outputs, or the process may block. */
export interface Session {
  /** Ending it closes the process's input. Without `stdin`, writes are discarded. */
  readonly stdin: Writable;
  readonly stdout: Readable;
  /** Empty with a TTY. */
  readonly stderr: Readable;
  /** Can settle before the outputs have ended. Rejects if the outcome was lost. */
  readonly exitCode: Promise<number>;
  resize(size: { readonly columns: number; readonly rows: number }): void;
  /** Hangs up. An exec's process is killed where the backend can; an attached container is not. */
  close(): void;
}
