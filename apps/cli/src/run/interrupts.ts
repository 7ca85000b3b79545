import { setMaxListeners } from "node:events";
import { messageOf } from "@podferry/core";
import { note } from "../print/terminal.ts";

export interface Interrupts {
  /** The first request: stop the pods gracefully. */
  readonly stop: AbortSignal;
  /** The second: kill them. */
  readonly kill: AbortSignal;
}

/** `leave` is for a third request, and for when nobody can read the output any more. Neither stops anything. */
export function listenForInterrupts(leave: () => void): Interrupts {
  const stop = new AbortController();
  const kill = new AbortController();
  setMaxListeners(0, stop.signal, kill.signal);
  const escalate = (): void => (kill.signal.aborted ? leave() : (stop.signal.aborted ? kill : stop).abort());
  process.on("SIGINT", escalate).on("SIGTERM", escalate);
  // Under nohup, or with its output in a file, the command has lost nothing.
  const streams = [process.stdout, process.stderr];
  process.on("SIGHUP", () => streams.some(({ isTTY }) => isTTY) && leave());
  for (const stream of streams) stream.on("error", leave);
  return { stop: stop.signal, kill: kill.signal };
}

/** Turns the interrupts into deletes of all that the run has. */
export function deleteOnInterrupts(
  { stop, kill }: Interrupts,
  workloads: readonly number[],
  remove: (deletion: { workloads: readonly number[]; gracePeriodSeconds?: number }) => Promise<void>,
): void {
  for (const [signal, gracePeriodSeconds] of [
    [stop, undefined],
    [kill, 0],
  ] as const) {
    const send = (): void =>
      void remove({ workloads, gracePeriodSeconds }).catch((error) =>
        note(`could not stop the run: ${messageOf(error)}`),
      );
    if (signal.aborted) send();
    else signal.addEventListener("abort", send);
  }
}
