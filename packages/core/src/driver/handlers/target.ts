import { addAbortSignal, type Duplex } from "node:stream";
import type { Container, Session } from "../../contracts/index.ts";

/** The container that a probe or hook is aimed at. */
export interface HandlerTarget {
  readonly container: Container;
  readonly podIp: string;
  exec(command: readonly string[]): Promise<Session>;
  connect(host: string, port: number): Promise<Duplex>;
}

/** As much of a command's output or a response's body as is kept for a message. */
export const MAX_OUTPUT_BYTES = 10 * 1024;

export function resolvePort({ container }: HandlerTarget, port: string | number): number {
  const number = container.ports?.find(({ name }) => name === port)?.containerPort ?? Number(port);
  if (Number.isInteger(number) && number > 0 && number < 65_536) return number;
  throw new Error(Number.isNaN(number) ? `port ${port} not found` : `invalid port number: ${number}`);
}

/** The connection is closed when `signal` aborts, even if it opens only afterwards. */
export async function dial(target: HandlerTarget, host: string, port: number, signal: AbortSignal): Promise<Duplex> {
  const socket = await target.connect(host, port);
  socket.on("error", () => {});
  addAbortSignal(signal, socket);
  signal.throwIfAborted();
  return socket;
}
