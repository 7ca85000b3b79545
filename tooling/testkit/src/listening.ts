import { once } from "node:events";
import type { AddressInfo, Server } from "node:net";

/** For a program that cannot report the port that it was given. */
export { freePort } from "@podferry/conformance/internal";

export async function listenOnLoopback(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}
