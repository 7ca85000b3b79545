import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { messageOf } from "@podferry/core";
import type { Look } from "../scenarios/scenario.ts";
import type { Subject } from "./subject.ts";
import { type Json, linesOf } from "./summary.ts";

type LogsLook = Extract<Look, { see: "logs" }>;

export async function readLog(
  subject: Subject,
  { of, options, upTo }: Omit<LogsLook, "see">,
  timeoutMs: number,
): Promise<Json> {
  const reading = new AbortController();
  const timer = setTimeout(() => reading.abort(), timeoutMs);
  const chunks: Uint8Array[] = [];
  const soFar = (): string => Buffer.concat(chunks).toString();
  try {
    const request = upTo === undefined ? { ...options } : { ...options, follow: true };
    for await (const chunk of await subject.logs(of, request, reading.signal)) {
      chunks.push(chunk);
      if (upTo !== undefined && soFar().includes(`${upTo}\n`)) break;
    }
    return reading.signal.aborted ? { error: "the log did not end", lines: linesOf(soFar()) } : linesOf(soFar());
  } catch (error) {
    return { error: messageOf(error) };
  } finally {
    clearTimeout(timer);
    reading.abort();
  }
}

export async function readPage(subject: Subject, path: string): Promise<Json> {
  const socket = await subject.connect(subject.manifest.port);
  try {
    const request = get({ path, createConnection: () => socket });
    const [response] = (await once(request, "response")) as [IncomingMessage];
    return { status: response.statusCode ?? null, body: linesOf(await text(response)) };
  } finally {
    socket.destroy();
  }
}
