import type { Duplex, Readable, Writable } from "node:stream";
import type { HostPort } from "@podferry/system/host-port";

/** The site could not be asked. The message names the cause and, where one is known, the remedy. */
export class ShellError extends Error {
  override readonly name = "ShellError";

  constructor(
    /** With `unknown` the script may have run, in part or whole, and may be running still. */
    readonly outcome: "not-run" | "unknown",
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export interface RunOptions {
  /** `$1` and so on, byte for byte. Any text but NUL. They travel on stdin, so are on no command line. */
  readonly args?: readonly string[];
  /** A cut connection looks like the end of input, so a script that stores it must check its length. */
  readonly stdin?: Uint8Array | string | Readable;
  /** Default: two minutes. Soon after it, the site ends what `run` started. Aborting only hangs up. */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  /** Sees the script's output as it comes. */
  readonly onLine?: (line: string) => void;
}

export interface RunResult {
  readonly exitCode: number;
  /** The script's own output, without what the login printed. */
  readonly stdout: Buffer;
  readonly stderr: string;
}

/** Holds one of the server's few sessions until it ends. */
export interface ShellStream {
  readonly stdin: Writable;
  /** Must be read, or `done` may never settle. */
  readonly stdout: Readable;
  /** With the end of stderr. Rejects with a `ShellError` after a cut or `close`; ignoring that is safe. */
  readonly done: Promise<{ readonly exitCode: number; readonly stderr: string }>;
  /** Hangs up: the script's input ends and its output breaks. */
  close(): void;
}

/** POSIX sh on the submit host, with umask 077. It connects on first use, and again after a cut, with back-off. */
export interface SiteShell {
  /** A script that fails is a result. Rejects only with a `ShellError`. */
  run(script: string, options?: RunOptions): Promise<RunResult>;
  /** Streams never take the last session, so `run` always gets its turn. Rejects if no other is free in time. */
  open(script: string, options?: Omit<RunOptions, "stdin">): Promise<ShellStream>;
  /** A TCP connection that the submit host makes. It takes no session, but a site may forbid it. */
  forward(to: HostPort, timeoutMs: number): Promise<Duplex>;
  close(): Promise<void>;
}
