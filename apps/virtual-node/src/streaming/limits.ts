/** For a client to open the streams that belong together, as on a kubelet. */
export const STREAM_CREATION_MS = 30_000;

/** For a client to read the last bytes and hang up. Closing first could reset the connection and lose them. */
export const LINGER_MS = 30_000;

/** A connection that is not being read notices a vanished peer only by writing to it. */
export const PING_INTERVAL_MS = 15_000;

/** On one connection. A forwarded TCP connection takes two. */
export const MAX_STREAMS = 1024;

export const MAX_WEBSOCKET_MESSAGE_BYTES = 32 * 2 ** 20;
