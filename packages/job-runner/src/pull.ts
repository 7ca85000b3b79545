import { json } from "node:stream/consumers";
import { onTransfer } from "@podferry/system/transfers";
import { pullImage } from "./agent/images.ts";
import type { PullRequest } from "./protocol/images.ts";

/** A process of its own, so that unpacking does not hold up the agent. The request is secret, and so comes on stdin. */
export async function pull(): Promise<void> {
  const stopping = new AbortController();
  for (const signal of ["SIGHUP", "SIGTERM"]) process.on(signal, () => stopping.abort());
  const request = (await json(process.stdin)) as PullRequest;
  // A line for each step of progress, and the result last.
  onTransfer((transfer) => process.stdout.write(`${JSON.stringify(transfer)}\n`));
  process.stdout.write(JSON.stringify(await pullImage(request, stopping.signal)));
}
