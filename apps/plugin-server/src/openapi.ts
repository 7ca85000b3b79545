import * as z from "zod";
import { JSON_TYPE, type Route } from "./http/route.ts";

function content(contentType: string, schema: z.ZodType | undefined): object {
  if (schema === undefined) return { [contentType]: {} };
  const { $schema: _, ...jsonSchema } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return { [contentType]: { schema: jsonSchema } };
}

function parameters(query: z.ZodType): object[] {
  const { properties = {}, required = [] } = z.toJSONSchema(query, { io: "input" });
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema,
  }));
}

function operation({ summary, open, query, request, reply }: Route): object {
  return {
    summary,
    security: open ? [] : undefined,
    parameters: query && parameters(query),
    requestBody: request && { required: true, content: content(JSON_TYPE, request) },
    responses: {
      200: { description: "Success", content: content(reply.contentType, reply.schema) },
      default: { description: "Why not: JSON with `kind` and `message` on the extension's routes, else plain text" },
    },
  };
}

/** Made from the routes and the schemas that check their input, so it cannot drift from them. */
export function openApiDocument(routes: readonly Route[]): object {
  const paths = routes.map((route) => [
    route.path,
    Object.fromEntries(route.methods.map((method) => [method.toLowerCase(), operation(route)])),
  ]);
  return {
    openapi: "3.1.0",
    info: { title: "podferry plugin server", version: "1" },
    paths: Object.fromEntries(paths),
    components: { securitySchemes: { bearer: { type: "http", scheme: "bearer" }, certificate: { type: "mutualTLS" } } },
    security: [{ bearer: [] }, { certificate: [] }, {}],
  };
}
