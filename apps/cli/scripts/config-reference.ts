import type { JsonSchema, SectionSchemas } from "./config-schema.ts";
import { GENERATED_NOTICE, table } from "./markdown.ts";

type Row = readonly [key: string, type: string, fallback: string, meaning: string];

function schemaIn(value: unknown): JsonSchema | undefined {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as JsonSchema) : undefined;
}

function typeOf(schema: JsonSchema): string {
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices !== undefined) return [...new Set(choices.map(typeOf))].join(" or ");
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (values !== undefined) return values.map((value) => `\`${value}\``).join(", ");
  const item = schemaIn(schema.items);
  if (item !== undefined) return `list of ${typeOf(item)}`;
  return schema.type === "object" ? "mapping" : String(schema.type ?? "any");
}

function rowsBelow(schema: JsonSchema | undefined, prefix: string): readonly Row[] {
  if (schema === undefined) return [];
  const own = Object.entries(schema.properties ?? {}).flatMap(([name, value]): readonly Row[] => {
    const property = schemaIn(value) ?? {};
    const key = `${prefix}.${name}`;
    const isSection = property.properties !== undefined;
    const given = property.default === undefined || isSection ? "" : `\`${JSON.stringify(property.default)}\``;
    const fallback = schema.required?.includes(name) ? "required" : given;
    const row: Row = [`\`${key.replace(/^\./, "")}\``, typeOf(property), fallback, property.description ?? ""];
    return [...(isSection && !property.description ? [] : [row]), ...rowsBelow(property, key)];
  });
  return [
    ...own,
    ...(schema.anyOf ?? schema.oneOf ?? []).flatMap((choice) => rowsBelow(choice, prefix)),
    ...rowsBelow(schemaIn(schema.items), `${prefix}[]`),
    ...rowsBelow(schemaIn(schema.additionalProperties), `${prefix}.NAME`),
  ];
}

function section(title: string, schema: JsonSchema, prefix: string): string {
  return `## ${title}\n\n${table(["Key", "Type", "Default", "Meaning"], rowsBelow(schema, prefix))}`;
}

export function configReference({ general, backends, node, server }: SectionSchemas): string {
  const { $schema: _a, backend: _b, node: _c, server: _d, ...properties } = general.properties ?? {};
  const parts = [
    "# Config reference",
    GENERATED_NOTICE,
    "Every key of the [config file](config.md). A required key within an optional mapping is needed only if that mapping is given.",
    section("For every command", { properties }, ""),
    ...[...backends].map(([name, schema]) => section(`\`backend.type: ${name}\``, schema, "backend")),
    section("`podferry node`", node, "node"),
    section("`podferry serve`", server, "server"),
  ];
  return `${parts.join("\n\n")}\n`;
}
