export { derivedKey, ticketFor } from "./keys.ts";
export { type Caller, type Destination, type Endpoint, linkGreeting } from "./protocol.ts";
export { dialTcp, greet } from "./sockets.ts";
