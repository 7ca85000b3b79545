import type { Provider } from "@podferry/core";
import { HttpError } from "@podferry/provider-kit/http-error";
import { JSON_TYPE, type Route, TEXT_TYPE } from "./http/route.ts";
import type { Metrics } from "./metrics.ts";
import { openApiDocument } from "./openapi.ts";

/** Adds health, metrics, and the document that describes every route. */
export function withOperatorRoutes(
  others: readonly Route[],
  provider: Provider,
  { registry }: Metrics,
): readonly Route[] {
  const routes: readonly Route[] = [
    ...others,
    {
      path: "/healthz",
      methods: ["GET"],
      summary: "The server is alive.",
      open: true,
      reply: { contentType: TEXT_TYPE },
      answer: () => ({ text: "ok\n" }),
    },
    {
      path: "/readyz",
      methods: ["GET"],
      summary: "The backend answers. Anyone may ask, so the cause is not given.",
      open: true,
      reply: { contentType: TEXT_TYPE },
      answer: async () => {
        if (!(await provider.health()).reachable) throw new HttpError(503, "backend unreachable");
        return { text: "ok\n" };
      },
    },
    {
      path: "/metrics",
      methods: ["GET"],
      summary: "Prometheus metrics.",
      reply: { contentType: registry.contentType },
      answer: async () => ({ text: await registry.metrics(), contentType: registry.contentType }),
    },
    {
      path: "/openapi.json",
      methods: ["GET"],
      summary: "This document.",
      reply: { contentType: JSON_TYPE },
      answer: () => ({ json: openApiDocument(routes) }),
    },
  ];
  return routes;
}
