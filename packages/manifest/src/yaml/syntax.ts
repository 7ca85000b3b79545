import { brokenEncoding, decodeText } from "@podferry/system/text";
import { Composer, type CST, type Document, Lexer, LineCounter, Parser, type YAMLError } from "yaml";
import { InputError, type Place } from "../input-error.ts";
import { applyRepair, type Insertion, nextRepair, offsetBeforeRepair } from "./leniency.ts";
import { KUBECTL_SCHEMA } from "./schema.ts";

export const MAX_DEPTH = 64;
const MAX_TOKENS = 300_000;
/** Each repair reads the text again, so a long text gets fewer. */
const MAX_REPAIR_WORK = 2 ** 21;

export interface Syntax {
  readonly documents: readonly Document.Parsed[];
  placeAt(offset: number): Place;
}

const FIXES: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "indent with spaces",
  BAD_INDENT: "line it up with its neighbours, and close any bracket that is open",
  BLOCK_AS_IMPLICIT_KEY: 'check the indentation, and put quotes around a value that holds ": "',
  BAD_SCALAR_START: "put the value in quotes",
  BAD_DQ_ESCAPE: "double the backslash, or use single quotes",
};

/** What pasting leaves behind, which the parser's own message would not reveal. */
const PASTED: readonly (readonly [RegExp, string])[] = [
  [/^```/, "remove the Markdown fence (```)"],
  [/^\s*\/[/*]/, "begin a comment with #"],
  [
    /[\u00a0\u2000-\u200b\u202f\u3000]/,
    "replace the non-breaking or other special space on this line with a plain one",
  ],
];

/** The limits apply while reading, since a whole parse of such input takes seconds. */
function* tokenize(text: string, placeAt: Syntax["placeAt"]): Generator<CST.Token> {
  const parser = new Parser();
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_DEPTH) {
      throw new InputError({ at: placeAt(parser.offset), problem: `nested more than ${MAX_DEPTH} levels deep` });
    }
    if (++count > MAX_TOKENS) {
      const problem = `the file has more than ${MAX_TOKENS} YAML tokens`;
      throw new InputError({ at: placeAt(parser.offset), problem, fix: "keep only the objects that the pod needs" });
    }
  }
  yield* parser.end();
}

function compose(text: string, placeAt: Syntax["placeAt"]): readonly Document.Parsed[] | YAMLError {
  const documents: Document.Parsed[] = [];
  const composer = new Composer({ ...KUBECTL_SCHEMA, uniqueKeys: false });
  for (const document of composer.compose(tokenize(text, placeAt), true, text.length)) {
    if (document.errors[0] !== undefined) return document.errors[0];
    documents.push(document);
  }
  return documents;
}

function checkCharacters(bytes: Uint8Array, text: string, placeAt: Syntax["placeAt"]): void {
  const fix = "save the file as UTF-8 text";
  const broken = brokenEncoding(bytes)?.toUpperCase();
  if (broken)
    throw new InputError({ at: placeAt(text.indexOf("\uFFFD")), problem: `this is not valid ${broken}`, fix });
  // biome-ignore lint/suspicious/noControlCharactersInRegex: YAML forbids exactly these.
  const control = text.search(/[\x00-\x08\x0b\x0c\x0e-\x1f]/);
  if (control < 0) return;
  const code = text.charCodeAt(control).toString(16).padStart(2, "0");
  throw new InputError({ at: placeAt(control), problem: `control character 0x${code} is not allowed`, fix });
}

export function parseSyntax(bytes: Uint8Array, file: string): Syntax {
  // Joined files carry a byte order mark at the start of each.
  const original = decodeText(bytes)
    .replace(/\r\n?/g, "\n")
    .replace(/^\uFEFF+/gm, "");
  // Not fed by the parser, which stops at the first error and then reads the repaired text.
  const lines = new LineCounter();
  for (const { index } of original.matchAll(/(?<=^|\n)/g)) lines.addNewLine(index);
  const placeOf = (offset: number): Place => {
    const { line, col } = lines.linePos(offset);
    return { file, line, column: col };
  };
  checkCharacters(bytes, original, placeOf);
  const repairs: (readonly Insertion[])[] = [];
  const placeAt = (offset: number): Place => placeOf(repairs.reduceRight(offsetBeforeRepair, offset));
  const first = compose(original, placeAt);
  if (!(first instanceof Error)) return { documents: first, placeAt };

  let text = original;
  for (let work = 0; work < MAX_REPAIR_WORK; work += text.length) {
    const repair = nextRepair(text);
    // Each repair must lie beyond the last, or the last one did not help.
    if ((repair[0]?.offset ?? -1) <= (repairs.at(-1)?.[0]?.offset ?? -1)) break;
    repairs.push(repair);
    text = applyRepair(text, repair);
  }
  const repaired = repairs.length > 0 ? compose(text, placeAt) : first;
  if (!(repaired instanceof Error)) return { documents: repaired, placeAt };
  // A quote left open pairs with some later one, so the first error is the nearer to the mistake.
  const at = placeOf(first.pos[0]);
  const line = original.split("\n")[(at.line ?? 1) - 1] ?? "";
  const fix = PASTED.find(([pattern]) => pattern.test(line))?.[1] ?? FIXES[first.code];
  // Some messages go on to quote the text, which may be a secret.
  throw new InputError({ at, problem: `bad YAML: ${first.message.replace(/: .*/s, "")}`, fix });
}
