// kubectl reads two forms that YAML 1.2 forbids: brackets or quotes that go on over lines with too little indentation,
// and JSON objects one after another. Both become valid by inserting text that changes no value.
import { CST, Lexer } from "yaml";

export interface Insertion {
  readonly offset: number;
  readonly text: string;
}

interface Lexeme {
  readonly type: CST.TokenType | null;
  readonly start: number;
  readonly end: number;
}

const OPENERS: readonly unknown[] = ["flow-map-start", "flow-seq-start"];
const CLOSERS: readonly unknown[] = ["flow-map-end", "flow-seq-end"];
const QUOTED: readonly unknown[] = ["single-quoted-scalar", "double-quoted-scalar"];
const MARKERS: readonly unknown[] = ["scalar", "doc-mode", "flow-error-end"];
const MAX_PADDING = 200;

function* lex(text: string, from: number): Generator<Lexeme> {
  let start = from;
  let isScalar = false;
  for (const source of new Lexer().lex(text.slice(from))) {
    const type: CST.TokenType | null = isScalar ? null : CST.tokenType(source);
    isScalar = type === "scalar";
    const end = MARKERS.includes(type) ? start : start + source.length;
    yield { type, start, end };
    start = end;
  }
}

/** Where the brackets or quotes that open at `start` end. Read alone, they need no indentation. */
function endOfFlow(text: string, start: number): number | undefined {
  let depth = 0;
  for (const { type, end } of lex(text, start)) {
    if (type === "flow-error-end") return undefined;
    if (OPENERS.includes(type)) depth++;
    if (CLOSERS.includes(type)) depth--;
    if (depth === 0 && type !== "doc-mode") return end;
  }
  return undefined;
}

function splitJsonObjects(text: string): readonly Insertion[] {
  const insertions: Insertion[] = [];
  const nextObject = /\s*(?=\{)/y;
  while (nextObject.test(text)) {
    const offset = nextObject.lastIndex;
    insertions.push({ offset, text: "\n---\n" });
    nextObject.lastIndex = endOfFlow(text, offset) ?? text.length;
  }
  return insertions.length > 1 ? insertions : [];
}

function indentFirstShallowFlow(text: string): readonly Insertion[] {
  let depth = 0;
  let flowStart = 0;
  for (const { type, start, end } of lex(text, 0)) {
    if (depth === 0 && (OPENERS.includes(type) || QUOTED.includes(type))) flowStart = start;
    if (OPENERS.includes(type)) depth++;
    if (CLOSERS.includes(type)) depth = Math.max(0, depth - 1);
    const isCutShort = QUOTED.includes(type) ? endOfFlow(text, start) !== end : type === "flow-error-end";
    if (!isCutShort) continue;
    const padding = " ".repeat(Math.min(flowStart - text.lastIndexOf("\n", flowStart), MAX_PADDING));
    const flow = text.slice(flowStart, endOfFlow(text, flowStart) ?? flowStart);
    return [...flow.matchAll(/\n(?!\n)/g)].map(({ index }) => ({ offset: flowStart + index + 1, text: padding }));
  }
  return [];
}

/** What to insert, in order, to mend the first such form. Nothing if there is none. */
export function nextRepair(text: string): readonly Insertion[] {
  const split = splitJsonObjects(text);
  return split.length > 0 ? split : indentFirstShallowFlow(text);
}

export function applyRepair(text: string, insertions: readonly Insertion[]): string {
  const pieces = insertions.map(
    ({ offset, text: added }, index) => added + text.slice(offset, insertions[index + 1]?.offset),
  );
  return text.slice(0, insertions[0]?.offset) + pieces.join("");
}

export function offsetBeforeRepair(offset: number, insertions: readonly Insertion[]): number {
  let original = offset;
  for (const insertion of insertions) {
    if (original <= insertion.offset) break;
    original = Math.max(insertion.offset, original - insertion.text.length);
  }
  return original;
}
