import { type Duplex, finished } from "node:stream";

/** Joins a connection to a pod's port with a channel. What one side sent before it left is still delivered. */
export function serveConnection(connection: Duplex, channel: Duplex): void {
  relay(channel, connection);
  relay(connection, channel);
}

function relay(from: Duplex, to: Duplex): void {
  from.on("error", () => {}).pipe(to);
  const hangUp = (): void => {
    if (from.readableEnded) finished(to, { readable: false }, () => to.destroy());
    else to.destroy(from.errored ?? undefined);
  };
  if (from.closed) hangUp();
  else from.once("close", hangUp);
}
