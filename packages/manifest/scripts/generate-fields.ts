// Writes the table of Kubernetes fields from client-node's models, which are too slow to import at start-up.
// Run it after upgrading that package: pnpm generate
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

interface Attribute {
  readonly name: string;
  readonly baseName: string;
  readonly type: string;
  readonly format: string;
}

const ROOTS = ["V1Pod", "V1ConfigMap", "V1Secret", "V1Service", "V1JobSpec"];
const MODELS = new URL("../node_modules/@kubernetes/client-node/dist/gen/models/", import.meta.url);
const SCALARS: Readonly<Record<string, string>> = { Date: "string", IntOrString: "intOrString", object: "any" };
// The models type a quantity as a string, though files may give a number.
const QUANTITIES = new Set(["limits", "requests", "overhead", "allocatedResources", "sizeLimit", "divisor"]);

/** `[]T` is a list, and `{}T` a map. */
function notation(type: string, attribute: Attribute): string {
  const item = /^Array<(.+)>$/.exec(type)?.[1];
  if (item !== undefined) return `[]${notation(item, attribute)}`;
  const entry = /^\{ \[key: string\]: (.+); \}$/.exec(type)?.[1];
  if (entry !== undefined) return `{}${notation(entry, attribute)}`;
  if (type === "number") return attribute.format;
  if (type === "string" && QUANTITIES.has(attribute.baseName)) return "quantity";
  return SCALARS[type] ?? type;
}

export async function fieldTable(): Promise<string> {
  const table: Record<string, Record<string, string>> = {};
  const models = new Set(ROOTS);
  for (const model of models) {
    const attributes: readonly Attribute[] = (await import(`${MODELS}${model}.js`))[model].attributeTypeMap;
    const declaration = readFileSync(new URL(`${model}.d.ts`, MODELS), "utf8");
    const fields: Record<string, string> = {};
    for (const attribute of attributes) {
      const type = notation(attribute.type, attribute);
      fields[attribute.baseName] = declaration.includes(`'${attribute.name}': `) ? `!${type}` : type;
      const inner = /^(?:\[\]|\{\})*([A-Z]\w+)$/.exec(type)?.[1];
      if (inner !== undefined) models.add(inner);
    }
    table[model] = fields;
  }
  const rows = Object.entries(table).map(([model, fields]) => `"${model}": ${JSON.stringify(fields)}`);
  return `{\n${rows.join(",\n")}\n}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(new URL("../../core/src/engine/spec/fields.generated.json", import.meta.url), await fieldTable());
}
