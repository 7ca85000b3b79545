import { isRecord } from "@podferry/system/json";
import { kindOf } from "./decode.ts";
import { quote } from "./field.ts";
import { InputError } from "./input-error.ts";
import type { SourceDocument } from "./yaml/documents.ts";

export interface SourceObject extends SourceDocument {
  readonly value: Readonly<Record<string, unknown>>;
  readonly apiVersion: string;
  readonly kind: string;
}

function typeField(document: SourceDocument, key: "apiVersion" | "kind", given: unknown): string {
  if (typeof given === "string" && given !== "") {
    if (/^[\w./-]+$/.test(given)) return given;
    const problem = `${quote(given)} has a space or a special character`;
    throw new InputError({ at: document.locate([key]), problem, fix: "type it again in plain ASCII" });
  }
  const fix = "begin the object with, for example, apiVersion: v1 and kind: Pod";
  throw new InputError({ at: document.locate([key]), problem: "is required, as a string", fix });
}

/** The Kubernetes objects in a document: itself, or the items of a list. */
export function objectsIn(
  document: SourceDocument,
  implied: { apiVersion?: string; kind?: string } = {},
): SourceObject[] {
  const { value } = document;
  if (!isRecord(value)) {
    const fix = Array.isArray(value)
      ? 'separate objects with "---", or make them the items of a kind: List'
      : undefined;
    throw new InputError({
      at: document.locate([]),
      problem: `expected a Kubernetes object, found ${kindOf(value)}`,
      fix,
    });
  }
  const apiVersion = typeField(document, "apiVersion", value.apiVersion ?? implied.apiVersion);
  const kind = typeField(document, "kind", value.kind ?? implied.kind);
  const items = value.items ?? [];
  if (!kind.endsWith("List") || !Array.isArray(items)) return [{ value, apiVersion, kind, locate: document.locate }];
  // The API server leaves the type off the items of a PodList and the like.
  const itemType = { apiVersion, kind: kind.slice(0, -"List".length) };
  return items.flatMap((item, index) =>
    objectsIn({ value: item, locate: (path) => document.locate(["items", index, ...path]) }, itemType),
  );
}

/** The mapping at `path`, or an empty one. */
export function recordAt(value: unknown, ...path: readonly string[]): Readonly<Record<string, unknown>> {
  const found = path.reduce((parent, key) => (isRecord(parent) ? parent[key] : undefined), value);
  return isRecord(found) ? found : {};
}
