import { MODELS } from "@podferry/core/spec";
import { isRecord } from "@podferry/system/json";
import type { Field } from "./field.ts";
import { unknownKeyFix } from "./nearest.ts";
import { quantity } from "./rules/formats.ts";

const ZERO_VALUES: Readonly<Record<string, unknown>> = {
  string: "",
  boolean: false,
  int32: 0,
  int64: 0,
  intOrString: 0,
  quantity: "0",
};

export interface CheckOptions {
  /** Keep fields that Kubernetes 1.34 lacks, as a pod from a newer cluster may have. By default they are faults. */
  readonly tolerateUnknownFields?: boolean;
}

/** Names a value's kind and never the value, which may be a secret. */
export function kindOf(value: unknown): string {
  if (value === null || value === undefined) return "nothing";
  if (Array.isArray(value)) return "a list";
  return typeof value === "object" ? "a mapping" : `a ${typeof value}`;
}

function mismatch(value: unknown, expected: string, field: Field, fix?: string): undefined {
  field.fail(`expected ${expected}, found ${kindOf(value)}`, fix);
}

function decodeInteger(value: unknown, bits: number, field: Field): unknown {
  if (typeof value !== "number") {
    return mismatch(value, "a whole number", field, typeof value === "string" ? "write digits, unquoted" : undefined);
  }
  if (!Number.isInteger(value)) field.fail(`${value} is not a whole number`);
  else field.between(value, -(2 ** (bits - 1)), 2 ** (bits - 1) - 1);
  return value;
}

function decodeScalar(value: unknown, type: string, field: Field): unknown {
  switch (type) {
    case "string":
      if (typeof value === "string") return value;
      return mismatch(value, "a string", field, "put the value in quotes");
    case "boolean":
      return typeof value === "boolean" ? value : mismatch(value, "true or false, unquoted", field);
    case "intOrString":
      return typeof value === "string" ? value : decodeInteger(value, 32, field);
    case "int32":
      return decodeInteger(value, 32, field);
    case "int64":
      return decodeInteger(value, 64, field);
    case "quantity": {
      if (typeof value !== "string" && typeof value !== "number") return mismatch(value, "a quantity", field);
      const text = String(value).trim();
      field.optional(text, quantity);
      return text;
    }
    default:
      return value;
  }
}

function isOmitted(value: unknown, type: string): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return value === "" || (type.startsWith("{}") && isRecord(value) && Object.keys(value).length === 0);
}

function decodeModel(
  value: Readonly<Record<string, unknown>>,
  model: string,
  field: Field,
  options: CheckOptions,
): object {
  const types = MODELS[model] ?? {};
  const entries = new Map<string, unknown>();
  for (const [key, given] of Object.entries(value)) {
    const type = Object.hasOwn(types, key) ? types[key] : undefined;
    if (type === undefined) {
      if (options.tolerateUnknownFields) entries.set(key, given);
      else field.at(key).fail("unknown field", unknownKeyFix(key, Object.keys(types)));
    } else if (given !== null && given !== undefined) {
      const decoded = decode(given, type.replace("!", ""), field.at(key), options);
      if (!isOmitted(decoded, type)) entries.set(key, decoded);
    }
  }
  for (const [key, type] of Object.entries(types)) {
    if (type.startsWith("!") && !entries.has(key))
      entries.set(key, decode(null, type.slice(1), field.at(key), options));
  }
  return Object.fromEntries(entries);
}

/**
 * Reads a value as the API server's decoder does: null and empty optional fields vanish, and a missing required one
 * gets its zero value, for the rules to refuse. Unless a fault was recorded, the result has the model's type.
 */
export function decode(value: unknown, type: string, field: Field, options: CheckOptions): unknown {
  if (type.startsWith("[]")) {
    const items = value ?? [];
    if (!Array.isArray(items)) return mismatch(items, "a list", field, 'begin each item with "- ", or write [a, b]');
    return items.map((item, index) => decode(item, type.slice(2), field.at(index), options));
  }
  if (!type.startsWith("{}") && !Object.hasOwn(MODELS, type))
    return decodeScalar(value ?? ZERO_VALUES[type], type, field);
  const record = value ?? {};
  if (!isRecord(record)) return mismatch(record, "a mapping", field, "write key: value pairs");
  if (!type.startsWith("{}")) return decodeModel(record, type, field, options);
  return Object.fromEntries(
    Object.entries(record).map(([key, entry]) => [key, decode(entry, type.slice(2), field.at(key), options)]),
  );
}
