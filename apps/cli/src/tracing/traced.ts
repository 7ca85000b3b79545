import type { Provider } from "@podferry/core";

/** Sends a trace for each pod until it is closed, if OpenTelemetry's own variables name a collector. */
export async function traced(provider: Provider): Promise<Provider> {
  const {
    OTEL_EXPORTER_OTLP_ENDPOINT: all,
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: traces,
    OTEL_SDK_DISABLED: disabled,
  } = process.env;
  if (!(all || traces) || disabled === "true") return provider;
  const stop = (await import("./export.ts")).exportTraces(provider);
  return Object.create(provider, { close: { value: () => provider.close().finally(stop) } });
}
