import { chmod, open, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { makePrivateDirectory } from "@podferry/system/files";
import type { Exit, InstanceRef } from "../contracts/index.ts";
import type { Ending } from "../engine/lifecycle/state.ts";
import { containerNamed } from "../engine/spec/containers.ts";
import { NOT_LOCATED } from "../engine/status/row.ts";
import type { PodContext } from "./pod-context.ts";

const FILE_BYTES = 4096;
const LOG_FALLBACK = { lines: 80, bytes: 2048 };
const POD_BYTES = 12_288;

export function messageFileOf({ files }: PodContext, { container, attempt }: InstanceRef): string {
  return join(files.messagesDir, `${container}.${attempt}`);
}

export async function createMessageFile(pod: PodContext, ref: InstanceRef): Promise<void> {
  const path = messageFileOf(pod, ref);
  await makePrivateDirectory(pod.files.messagesDir);
  // Appending, because a start that was cut off may have run the command after all.
  await writeFile(path, "", { flag: "a" });
  await chmod(path, 0o666);
  if (ref.attempt > 0) await rm(messageFileOf(pod, { ...ref, attempt: ref.attempt - 1 }), { force: true });
}

async function readEnd(path: string): Promise<Buffer> {
  const handle = await open(path, "r");
  try {
    const { size } = await handle.stat();
    const length = Math.min(size, FILE_BYTES);
    return length === 0 ? Buffer.alloc(0) : (await handle.read(Buffer.alloc(length), 0, length, size - length)).buffer;
  } finally {
    await handle.close();
  }
}

async function logEnd({ runtime }: PodContext, ref: InstanceRef, signal: AbortSignal): Promise<Buffer> {
  let end = Buffer.alloc(0);
  for await (const { data } of runtime.logs(ref, { follow: false, tailLines: LOG_FALLBACK.lines }, signal)) {
    end = Buffer.concat([end, data]).subarray(-LOG_FALLBACK.bytes);
  }
  return end;
}

async function terminationMessageOf(
  pod: PodContext,
  ref: InstanceRef,
  exitCode: number,
  signal: AbortSignal,
): Promise<string> {
  // An exit must be recorded even if its message cannot be read.
  const nothing = (): Buffer => Buffer.alloc(0);
  const written = await readEnd(messageFileOf(pod, ref)).catch(nothing);
  const { input } = pod.files;
  const fallsBack =
    input && containerNamed(input.pod, ref.container).terminationMessagePolicy === "FallbackToLogsOnError";
  return (
    written.length === 0 && exitCode !== 0 && fallsBack ? await logEnd(pod, ref, signal).catch(nothing) : written
  ).toString();
}

export async function endingOf(pod: PodContext, ref: InstanceRef, exit: Exit, signal: AbortSignal): Promise<Ending> {
  if (exit.outcome === "lost") return { ...NOT_LOCATED, finishedAtMs: Date.now() };
  const { exitCode, finishedAtMs, reason = exitCode === 0 ? "Completed" : "Error" } = exit;
  const own = reason === "StartError" ? "" : await terminationMessageOf(pod, ref, exitCode, signal);
  const whole = Buffer.from([exit.message, own].filter(Boolean).join(": "));
  const message = whole.toString("utf8", 0, Math.floor(POD_BYTES / pod.plan.containers.length));
  return { exitCode, reason, finishedAtMs, ...(message && { message }) };
}
