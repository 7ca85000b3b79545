import type { Session } from "@podferry/core";

/** Sends sizes one at a time, skipping those overtaken meanwhile. A failure means that the terminal is gone. */
export function inOrder(send: (size: Parameters<Session["resize"]>[0]) => Promise<unknown>): Session["resize"] {
  let queue: Promise<unknown> = Promise.resolve();
  let latest: unknown;
  return (size) => {
    latest = size;
    queue = queue.then(() => size === latest && send(size)).catch(() => {});
  };
}
