import type { ConfigSchema } from "@podferry/core";
import { InputError, type InputProblem } from "@podferry/manifest/input-error";
import { nearest, unknownKeyFix } from "@podferry/manifest/nearest";
import type { FieldPath, SourceDocument } from "@podferry/manifest/yaml";
import { ifPossible } from "@podferry/system/if-possible";
import { isRecord } from "@podferry/system/json";

/** A Standard Schema issue, with the details that zod adds. */
interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
  readonly code?: string;
  readonly expected?: string;
  readonly keys?: readonly string[];
  readonly values?: readonly unknown[];
  readonly errors?: readonly (readonly Issue[])[];
  readonly issues?: readonly Issue[];
}

interface JsonSchema {
  readonly properties?: Readonly<Record<string, JsonSchema>>;
  readonly items?: JsonSchema;
  readonly anyOf?: readonly JsonSchema[];
  readonly oneOf?: readonly JsonSchema[];
}

function keysAt(schema: JsonSchema | undefined, path: FieldPath): readonly string[] {
  const choices = schema?.anyOf ?? schema?.oneOf;
  if (choices !== undefined) return [...new Set(choices.flatMap((choice) => keysAt(choice, path)))];
  const [step, ...rest] = path;
  if (schema === undefined || step === undefined) return Object.keys(schema?.properties ?? {});
  return keysAt(typeof step === "number" ? schema.items : schema.properties?.[step], rest);
}

/** Through Standard JSON Schema, where the schema's library offers it. */
function knownKeys(schema: ConfigSchema<unknown>, path: FieldPath): readonly string[] {
  const standard: object & { jsonSchema?: { input(options: object): JsonSchema } } = schema["~standard"];
  const options = { target: "draft-07", libraryOptions: { unrepresentable: "any" } };
  return ifPossible(() => keysAt(standard.jsonSchema?.input(options), path)) ?? [];
}

function valueAt(value: unknown, path: FieldPath): unknown {
  return path.reduce((parent, part) => (parent instanceof Object ? Reflect.get(parent, part) : undefined), value);
}

/** `key:` with nothing after it is the same as no key. */
export function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([, entry]) => entry !== null);
  return Object.fromEntries(entries.map(([key, entry]) => [key, withoutNulls(entry)]));
}

/** Checks `value`, which stands at `section` of the document. */
export async function validate<Value>(
  schema: ConfigSchema<Value>,
  value: unknown,
  section: FieldPath,
  document: SourceDocument,
): Promise<Value> {
  const result = await schema["~standard"].validate(value);
  if (result.issues === undefined) return result.value;

  const explain = (issue: Issue, parent: FieldPath): readonly InputProblem[] => {
    const steps = (issue.path ?? []).map((step) => (typeof step === "object" ? step.key : step));
    const path = [...parent, ...steps.map((step) => (typeof step === "number" ? step : String(step)))];
    const at = document.locate([...section, ...path]);
    const given = valueAt(value, path);
    if (issue.code === "unrecognized_keys") {
      const known = knownKeys(schema, path);
      return (issue.keys ?? []).map((key) => ({
        at: document.locate([...section, ...path, key]),
        problem: "unknown key",
        fix: unknownKeyFix(key, known),
      }));
    }
    if (given === undefined && issue.code?.startsWith("invalid_")) return [{ at, problem: "is required" }];
    if (issue.expected === "object") {
      const isTypeAlone = typeof given === "string" && knownKeys(schema, path).includes("type");
      const fix = isTypeAlone ? `write ${path.at(-1)}: { type: ${given} }` : "write key: value pairs";
      return [{ at, problem: "must be a mapping", fix }];
    }
    // Of a union's alternatives, the one with the fewest complaints is most likely what was meant.
    const alternatives = issue.errors?.map((issues) => issues.flatMap((inner) => explain(inner, path)));
    const [likeliest] = alternatives?.toSorted((a, b) => a.length - b.length) ?? [];
    if (likeliest !== undefined && issue.message === "Invalid input") return likeliest;
    const guess = typeof given === "string" ? nearest(given, issue.values?.map(String) ?? []) : undefined;
    const needsQuotes = issue.expected === "string" && typeof given !== "object";
    const fix = needsQuotes ? "put the value in quotes" : guess && `did you mean ${guess}?`;
    return [{ at, problem: (issue.issues?.[0] ?? issue).message.replace(/^Invalid (input|option): /, ""), fix }];
  };
  const problems = result.issues.flatMap((issue) => explain(issue, []));
  throw new InputError(...problems.slice(0, 100));
}
