import type { Duplex, Readable, Writable } from "node:stream";
import type { HostPort } from "@podferry/system/host-port";

/** A command as the login shell runs it. Its outputs close when it ends, and when the connection does. */
export interface Channel {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Resolves once the server's session is free again. */
  readonly closed: Promise<void>;
  close(): void;
}

export interface Connection {
  /** A failure, such as a refused session, is told on the channel's stderr. */
  start(command: string): Channel;
  /** A TCP connection that the submit host makes. A refusal may show only as the stream's end. */
  forward(to: HostPort): Promise<Duplex>;
  isAlive(): Promise<boolean>;
  close(): Promise<void>;
}

/** Reads the credentials afresh. A rejection names the cause and the remedy. */
export type Connect = () => Promise<Connection>;

/** How ssh2 and OpenSSH tell that the server's `MaxSessions` is reached. */
export const SESSION_REFUSED = /Channel open failure|Session open refused by peer/;
