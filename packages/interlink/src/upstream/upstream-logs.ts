import type { LogRequest } from "@podferry/core";
import { allContainerStatuses, chooseLogAttempt } from "@podferry/core/status";
import { logChunks } from "../http/log-chunks.ts";
import type { SiteClient } from "../http/site-client.ts";
import { type PodRecord, reportOf } from "../pods/pod-record.ts";
import { UNSET_TIME } from "../protocol/upstream.ts";

type Chunks = AsyncIterable<Uint8Array>;

const MAX_ASKS = 3;

/** A Go proxy now and then cuts the reply to a request with a body. Before the first byte, asking again repeats nothing. */
async function* askingAgainIfCut(first: Chunks, ask: () => Promise<Chunks>): Chunks {
  for (let chunks = first, asks = 1; ; chunks = await ask(), asks++) {
    let begun = false;
    try {
      for await (const chunk of chunks) {
        begun = true;
        yield chunk;
      }
      return;
    } catch (error) {
      if (begun || asks === MAX_ASKS) throw error;
    }
  }
}

export async function upstreamLogs(
  client: SiteClient,
  record: PodRecord,
  request: LogRequest,
  signal: AbortSignal,
): Promise<Chunks> {
  const { container, follow = false, timestamps = false, tailLines, limitBytes } = request;
  const report = reportOf(record);
  const current = allContainerStatuses(report.status).find(({ name }) => name === container);
  // Some plugins keep the logs of init containers that they never report.
  const unreported =
    current === undefined && record.input.pod.spec.initContainers?.some(({ name }) => name === container);
  const attempt = unreported ? 0 : chooseLogAttempt(report, request);
  // A `Tail` of 0 means "all", so "none" has to be put as "from now on".
  if (tailLines === 0 && !follow) return logChunks(Promise.resolve(undefined), signal);
  const sinceMs = tailLines === 0 ? Date.now() : request.sinceMs;
  const body = {
    Namespace: report.namespace,
    PodUID: report.uid,
    PodName: report.name,
    ContainerName: container,
    Opts: {
      Tail: tailLines ?? 0,
      // The API server refuses `Bytes` beside `Tail`, and the Python SDK ignores it, so that limit is applied here.
      Bytes: 0,
      Timestamps: timestamps,
      Follow: follow,
      Previous: request.previous === true || attempt < (current?.restartCount ?? 0),
      SinceSeconds: 0,
      SinceTime: sinceMs === undefined ? UNSET_TIME : new Date(sinceMs).toISOString(),
    },
  };
  const ask = (): Promise<Chunks> =>
    logChunks(client.stream({ method: "GET", path: "/getLogs", body, signal }), signal, limitBytes);
  return askingAgainIfCut(await ask(), ask);
}
