import { setMaxListeners } from "node:events";
import { EXIT } from "../exit.ts";
import { note } from "./note.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export interface Interrupts {
  /** The first request: stop the pod gracefully. */
  readonly stop: AbortSignal;
  /** The second: kill it. */
  readonly kill: AbortSignal;
}

export function listenForInterrupts(): Interrupts {
  const stop = new AbortController();
  const kill = new AbortController();
  setMaxListeners(0, stop.signal, kill.signal);
  const escalate = (): void => {
    if (kill.signal.aborted) {
      note("leaving without waiting; the next run on this backend removes what is left");
      process.exit(EXIT.failed);
    }
    (stop.signal.aborted ? kill : stop).abort();
  };
  for (const signal of SIGNALS) process.on(signal, escalate);
  // The reader has gone, as with `| head`.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => stop.abort());
  return { stop: stop.signal, kill: kill.signal };
}
