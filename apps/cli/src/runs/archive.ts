/** The logs of a pod that has ended, in its run's directory. Each line begins with its time. */
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type LogRequest, type Provider, ProviderError } from "@podferry/core";
import { allContainerStatuses, chooseLogAttempt } from "@podferry/core/status";
import { makePrivateDirectory } from "@podferry/system/files";
import type { PodRecord } from "./record.ts";
import type { RunDir } from "./run-dir.ts";

const TIME = /^\d{4}-\d\d-\d\dT[\d:.]+Z /;

const fileOf = (dir: RunDir, uid: string, container: string, attempt: number): string =>
  join(dir.logsOf(uid), `${container}.${attempt}.log`);

export async function archiveLogs(dir: RunDir, provider: Provider, { uid, status }: PodRecord): Promise<void> {
  for (const { name: container, restartCount } of allContainerStatuses(status)) {
    for (let attempt = Math.max(restartCount - 1, 0); attempt <= restartCount; attempt++) {
      const log = await provider
        .logs({ uid, container, attempt, timestamps: true }, new AbortController().signal)
        .catch((error) =>
          error instanceof ProviderError && error.kind !== "unavailable" ? undefined : Promise.reject(error),
        );
      if (!log) continue;
      await makePrivateDirectory(dir.logsOf(uid));
      await pipeline(log, createWriteStream(fileOf(dir, uid, container, attempt), { mode: 0o600, flush: true }));
    }
  }
}

/** In batches, with their line ends. latin1 maps each byte to one character and back. */
async function* linesOf(file: string): AsyncGenerator<string[]> {
  let rest = "";
  for await (const text of createReadStream(file, "latin1") as AsyncIterable<string>) {
    const end = text.lastIndexOf("\n") + 1;
    if (end > 0) yield (rest + text.slice(0, end)).match(/[^\n]*\n/g) ?? [];
    rest = end > 0 ? text.slice(end) : rest + text;
  }
  if (rest) yield [rest];
}

async function* select(file: string, { tailLines, sinceMs, timestamps }: LogRequest): AsyncGenerator<Uint8Array> {
  let skipped = 0;
  if (tailLines !== undefined) for await (const lines of linesOf(file)) skipped += lines.length;
  skipped -= tailLines ?? 0;
  const isOld = (line: string): boolean =>
    sinceMs !== undefined && Date.parse(TIME.exec(line)?.[0].trim() ?? "") < sinceMs;
  for await (const lines of linesOf(file)) {
    const wanted = lines.slice(Math.max(skipped, 0)).filter((line) => !isOld(line));
    skipped -= lines.length;
    yield Buffer.from(wanted.map((line) => (timestamps ? line : line.replace(TIME, ""))).join(""), "latin1");
  }
}

export function archivedLog(
  dir: RunDir,
  { uid, name, status = {} }: PodRecord,
  request: LogRequest,
): AsyncIterable<Uint8Array> {
  const file = fileOf(dir, uid, request.container, chooseLogAttempt({ uid, name, namespace: "", status }, request));
  if (!existsSync(file))
    throw new ProviderError("not-found", `container "${request.container}" in pod "${name}" left no log`);
  return select(file, request);
}
