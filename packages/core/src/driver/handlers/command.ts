import { finished } from "node:stream/promises";
import { withTimeLimit } from "@podferry/system/waiting";
import { type HandlerTarget, MAX_OUTPUT_BYTES } from "./target.ts";

/** A command may leave a background process that holds its output open. */
const DRAIN_MS = 250;

export async function runCommand(
  target: HandlerTarget,
  command: readonly string[],
  signal: AbortSignal,
): Promise<{ exitCode: number; output: string }> {
  const session = await target.exec(command);
  const hangUp = (): void => session.close();
  if (signal.aborted) hangUp();
  signal.addEventListener("abort", hangUp);
  let output = Buffer.alloc(0);
  const drained = [session.stdout, session.stderr].map((stream) => {
    stream.on("data", (data: Uint8Array) => {
      if (output.length < MAX_OUTPUT_BYTES) output = Buffer.concat([output, data]).subarray(0, MAX_OUTPUT_BYTES);
    });
    return finished(stream).catch(() => {});
  });
  try {
    const exitCode = await session.exitCode;
    if (exitCode !== 0) await withTimeLimit(DRAIN_MS, signal, () => Promise.all(drained)).catch(() => {});
    return { exitCode, output: output.toString() };
  } finally {
    signal.removeEventListener("abort", hangUp);
  }
}
