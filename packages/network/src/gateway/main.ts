import { readFileSync } from "node:fs";
import { splitHostPort } from "@podferry/system/host-port";
import { runGateway } from "./gateway.ts";

/** `podferry gateway HOST:PORT NAME KEY_FILE`, which only the node's own pods run. */
export function gatewayMain([address = "", name = "", keyFile = ""]: readonly string[]): void {
  const daemon = splitHostPort(address);
  if (!daemon || !name || !keyFile) {
    console.error("podferry gateway runs in the pods that podferry node makes for it");
    process.exit(2);
  }
  // As the first process of its container, it would ignore the signal.
  process.on("SIGTERM", () => process.exit(0));
  const onProblem = (message: string): void => console.error(`no link to podferry at ${address}: ${message}`);
  void runGateway({ daemon, name, nodeKey: readFileSync(keyFile, "utf8"), onProblem }, new AbortController().signal);
}
