import { isMap, isScalar, isSeq, type ParsedNode } from "yaml";
import { type FieldPath, formatFieldPath } from "../field.ts";
import type { InputProblem, Place } from "../input-error.ts";
import { expandAliases } from "./aliases.ts";
import { parseSyntax } from "./syntax.ts";

export type { FieldPath };

export interface SourceDocument {
  readonly value: unknown;
  /** Where a field was written, or else the nearest of its parents that was. */
  locate(path: FieldPath): Place;
}

interface SourceFile {
  /** Without the empty ones. */
  readonly documents: readonly SourceDocument[];
  /** The last value of such a key counts. */
  readonly duplicateKeys: readonly InputProblem[];
}

const MAX_DUPLICATES_SHOWN = 20;

function offsetOf(node: ParsedNode | null, [part, ...rest]: FieldPath): number | undefined {
  if (isMap(node)) {
    const pair = node.items.findLast(({ key }) => isScalar(key) && String(key.value) === part);
    return pair && (offsetOf(pair.value, rest) ?? pair.key.range[0]);
  }
  const item = isSeq(node) && typeof part === "number" ? node.items[part] : undefined;
  return item && (offsetOf(item, rest) ?? item.range[0]);
}

/** Reads YAML or JSON as kubectl does. */
export function parseDocuments(bytes: Uint8Array, file: string): SourceFile {
  const syntax = parseSyntax(bytes, file);
  const duplicateKeys = expandAliases(syntax).slice(0, MAX_DUPLICATES_SHOWN);
  const documents = syntax.documents.flatMap((document): SourceDocument[] => {
    const { contents } = document;
    const value: unknown = document.toJS();
    if (contents === null || value === null) return [];
    const locate = (path: FieldPath): Place => ({
      ...syntax.placeAt(offsetOf(contents, path) ?? contents.range[0]),
      field: formatFieldPath(path),
    });
    return [{ value, locate }];
  });
  return { documents, duplicateKeys };
}
