import type { Finding } from "@podferry/core";
import { nearest } from "./nearest.ts";

export type FieldPath = readonly (string | number)[];

/** A field that the API server would refuse. */
export interface Fault extends Finding {
  readonly path: FieldPath;
  readonly fix?: string;
}

/** What is wrong with a text, as "must ...", or nothing. */
export type Format = (text: string) => string | undefined;

const MAX_FAULTS = 100;
const MAX_QUOTED_LENGTH = 80;

export function quote(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text);
}

export function formatFieldPath(path: FieldPath): string {
  const parts = path.map((part) => {
    if (typeof part === "number") return `[${part}]`;
    return /^[\w-]{1,80}$/.test(part) ? `.${part}` : `[${quote(part)}]`;
  });
  return parts.join("").replace(/^\./, "");
}

export function parseFieldPath(field: string): FieldPath {
  return [...field.matchAll(/\[(\d+)\]|\[["']?([^\]"']*)["']?\]|([^.[]+)/g)].map(([, index, key, name = ""]) =>
    index === undefined ? (key ?? name) : Number(index),
  );
}

/** A position in an object under validation, which collects the faults found at and below it. */
export class Field {
  constructor(
    readonly faults: Fault[] = [],
    readonly path: FieldPath = [],
  ) {}

  at(...path: FieldPath): Field {
    return new Field(this.faults, [...this.path, ...path]);
  }

  each<Item>(items: readonly Item[] | undefined, check: (item: Item, field: Field) => void): void {
    for (const [index, item] of items?.entries() ?? []) check(item, this.at(index));
  }

  fail(message: string, fix?: string): void {
    if (this.faults.length >= MAX_FAULTS) return;
    this.faults.push({ path: this.path, field: formatFieldPath(this.path), message, ...(fix && { fix }) });
  }

  required(text: string | undefined, format?: Format): void {
    if (text === undefined || text === "") this.fail("is required");
    else if (format !== undefined) this.optional(text, format);
  }

  optional(text: string | undefined, format: Format): void {
    if (text === undefined) return;
    const problem = format(text);
    if (problem !== undefined) this.fail(`${quote(text)} ${problem}`);
  }

  oneOf(text: string | undefined, allowed: readonly string[]): void {
    if (text === undefined || allowed.includes(text)) return;
    const guess = nearest(text, allowed);
    this.fail(`${quote(text)} is not one of ${allowed.join(", ")}`, guess && `write ${guess}`);
  }

  between(value: number | undefined, min: number, max = Number.POSITIVE_INFINITY): void {
    if (value === undefined || (value >= min && value <= max)) return;
    this.fail(`${value} must be ${Number.isFinite(max) ? `between ${min} and ${max}` : `at least ${min}`}`);
  }

  exactlyOne<Owner extends object>(owner: Owner, keys: readonly (keyof Owner & string)[]): void {
    const present = keys.filter((key) => owner[key] !== undefined);
    if (present.length === 0) this.fail(`needs one of ${keys.join(", ")}`);
    if (present.length > 1) this.fail(`has ${present.join(" and ")}, but only one is allowed`, "keep one of them");
  }

  /** `seen` is shared by the fields that must differ. */
  unique(text: string, seen: Map<string, Field>): void {
    const first = seen.get(text);
    if (first === undefined) seen.set(text, this);
    else this.fail(`duplicate ${quote(text)}, also at ${formatFieldPath(first.path)}`, "change one of them");
  }
}
