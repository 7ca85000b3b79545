import { serverConfigSchema } from "@podferry/plugin-server/config";
import { nodeConfigSchema } from "@podferry/virtual-node/config";
import * as z from "zod";
import { BUILT_IN_BACKENDS } from "../src/backends.ts";
import { configSchema } from "../src/config/schema.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export interface SectionSchemas {
  readonly general: JsonSchema;
  readonly backends: ReadonlyMap<string, JsonSchema>;
  readonly node: JsonSchema;
  readonly server: JsonSchema;
}

function convert(schema: unknown): JsonSchema {
  const { $schema: _dialect, ...converted } = z.toJSONSchema(schema as z.ZodType, { io: "input", target: "draft-07" });
  return converted;
}

export async function sectionSchemas(): Promise<SectionSchemas> {
  const backends = new Map<string, JsonSchema>();
  for (const [name, load] of BUILT_IN_BACKENDS) backends.set(name, convert((await load()).configSchema));
  return {
    general: convert(configSchema),
    backends,
    node: convert(nodeConfigSchema),
    server: convert(serverConfigSchema),
  };
}

/** The whole config file, for editors. */
export function editorSchema({ general, backends, node, server }: SectionSchemas): string {
  const byType = [...backends].map(([name, schema]) => ({
    if: { properties: { type: { const: name } }, ...(name !== "local" && { required: ["type"] }) },
    // biome-ignore lint/suspicious/noThenProperty: it is a keyword of JSON Schema.
    then: { ...schema, properties: { type: { const: name }, ...schema.properties } },
  }));
  const type = {
    description: "A built-in backend, or the package name or path of another.",
    default: "local",
    anyOf: [{ enum: [...backends.keys()] }, { type: "string" }],
  };
  const backend = { type: "object", properties: { type }, allOf: byType };
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "podferry config",
    ...general,
    properties: { ...general.properties, backend, node, server },
  };
  return `${JSON.stringify(schema, undefined, 2)}\n`;
}
