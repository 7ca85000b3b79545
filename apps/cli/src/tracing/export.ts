import { hash, randomBytes } from "node:crypto";
import { ROOT_CONTEXT, SpanStatusCode, TraceFlags, trace } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import type { Provider } from "@podferry/core";
import { type PodSpan, PodSpans } from "./pod-spans.ts";

/** From the UID alone, so that a pod keeps its trace across a restart, and can be looked up by it. */
function idsOf(uid: string): { readonly traceId: string; readonly spanId: string } {
  const [digits, digest] = [uid.replaceAll("-", ""), hash("sha256", uid)];
  return { traceId: /^[\da-f]{32}$/.test(digits) ? digits : digest.slice(0, 32), spanId: digest.slice(32, 48) };
}

/** The result sends what is left, and stops. */
export function exportTraces(provider: Provider): () => Promise<void> {
  let root: ReturnType<typeof idsOf> | undefined;
  const tracing = new BasicTracerProvider({
    resource: resourceFromAttributes({ "service.name": "podferry" }).merge(
      detectResources({ detectors: [envDetector] }),
    ),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
    idGenerator: {
      generateTraceId: () => root?.traceId ?? "",
      generateSpanId: () => root?.spanId ?? randomBytes(8).toString("hex"),
    },
  });
  const tracer = tracing.getTracer("podferry");

  function send({ uid, name, isRoot, startMs, endMs, attributes, error }: PodSpan): void {
    root = isRoot ? idsOf(uid) : undefined;
    const parent = root
      ? ROOT_CONTEXT
      : trace.setSpanContext(ROOT_CONTEXT, { ...idsOf(uid), traceFlags: TraceFlags.SAMPLED });
    const span = tracer.startSpan(name, { startTime: new Date(startMs), attributes }, parent);
    if (error !== undefined) span.setStatus({ code: SpanStatusCode.ERROR, message: error });
    span.end(new Date(endMs));
  }

  const spans = new PodSpans();
  const stopWatching = provider.watch((change) => spans.next(change, Date.now()).forEach(send));
  return async () => {
    stopWatching();
    // A collector that is away costs only its traces.
    await tracing.shutdown().catch(() => {});
  };
}
