import type { IncomingMessage } from "node:http";
import { messageOf, ProviderError } from "@podferry/core";

/** A log as a provider gives one: it rejects before the first byte, and aborting is no error. */
export async function logChunks(
  asking: Promise<IncomingMessage | undefined>,
  signal: AbortSignal,
  limitBytes = Number.POSITIVE_INFINITY,
): Promise<AsyncIterable<Uint8Array>> {
  const response = await asking.catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  return (async function* () {
    let left = limitBytes;
    try {
      for await (const chunk of (response ?? []) as AsyncIterable<Buffer>) {
        yield chunk.subarray(0, left);
        left -= chunk.length;
        if (left <= 0) return;
      }
    } catch (error) {
      if (!signal.aborted) throw new ProviderError("unavailable", `the site's log was cut short: ${messageOf(error)}`);
    }
  })();
}
