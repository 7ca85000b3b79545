import { type FieldPath, formatFieldPath, quote } from "../field.ts";
import type { InputProblem, Place } from "../input-error.ts";
import { parseSyntax } from "./syntax.ts";
import { decodeText } from "./text.ts";
import { ValueBuilder } from "./values.ts";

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

/** Reads YAML or JSON as kubectl does. */
export function parseDocuments(bytes: Uint8Array, file: string): SourceFile {
  const syntax = parseSyntax(decodeText(bytes, file), file);
  const builder = new ValueBuilder(syntax);
  const documents = syntax.documents.flatMap(({ contents }): SourceDocument[] => {
    const value = builder.document(contents);
    if (contents === null || value === null) return [];
    const locate = (path: FieldPath): Place => {
      let offset = contents.range[0];
      let parent: unknown = value;
      for (const part of path) {
        if (typeof parent !== "object" || parent === null) break;
        offset = builder.offsets.get(parent)?.get(part) ?? offset;
        parent = Reflect.get(parent, part);
      }
      return { ...syntax.placeAt(offset), field: formatFieldPath(path) };
    };
    return [{ value, locate }];
  });
  const duplicateKeys = builder.duplicateKeys.slice(0, MAX_DUPLICATES_SHOWN).map(({ key, offset }) => ({
    at: syntax.placeAt(offset),
    problem: `the key ${quote(key)} appears twice`,
    fix: "remove one of them",
  }));
  return { documents, duplicateKeys };
}
