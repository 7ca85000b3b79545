import fc from "fast-check";
import { expect, test } from "vitest";
import { YAML_CASES } from "../../test/manifest-cases.ts";
import { InputError } from "../input-error.ts";
import { parseDocuments } from "./documents.ts";

const documents = (input) => parseDocuments(Buffer.from(input), "f.yaml").documents;
const values = (input) => documents(input).map(({ value }) => value);

test.each(YAML_CASES)("%j is read as kubectl reads it", (yaml, value) => {
  expect(values(`value: ${yaml}\n`)).toEqual([{ value }]);
});

const TEXT = "a: |\n  é\n  b\n";
test.each([
  ["a byte order mark", `\uFEFF${TEXT}`],
  ["CRLF", TEXT.replaceAll("\n", "\r\n")],
  ["UTF-16LE", Buffer.from(`\uFEFF${TEXT}`, "utf16le")],
  ["UTF-16BE", Buffer.from(`\uFEFF${TEXT}`, "utf16le").swap16()],
  ["empty documents", `---\n# nothing\n---\n${TEXT}---\n...\n`],
  ["JSON with tabs", '{\n\t"a": "\\u00e9\\nb\\n"\n}'],
])("%s changes nothing", (_, input) => {
  expect(values(input)).toEqual([{ a: "é\nb\n" }]);
});

test.each(["utf8", "utf16le"])("a U+FFFD that was written in %s is no damage", (encoding) => {
  expect(values(Buffer.from("\uFEFFa: \uFFFD", encoding))).toEqual([{ a: "\uFFFD" }]);
});

test("an alias is placed where it stands, and what it holds at its anchor", () => {
  const [document] = documents("a: &a {k: 1}\nb:\n  - *a\n  - {k: 2, <<: *a}\n");
  expect(document.locate(["b", 0])).toMatchObject({ line: 3, column: 5 });
  expect(document.locate(["b", 1, "k"])).toMatchObject({ line: 1, column: 8 });
});

test("JSON objects may follow each other", () => {
  const [, , third] = documents('{"a": "}"}{"b": 1}\n{\n  "c": 2}');
  expect(third.locate(["c"])).toEqual({ file: "f.yaml", line: 3, column: 3, field: "c" });
});

test("a place is that of the file as written, even after a repair", () => {
  const [document] = documents("a:\n  b: [\n  x,\n y]\n  c:\n    - d: 1\n");
  expect(document.locate(["a", "b", 1])).toMatchObject({ line: 4, column: 2 });
  expect(document.locate(["a", "c", 0, "d", "absent"])).toMatchObject({ line: 6, column: 7, field: "a.c[0].d.absent" });
});

test("__proto__ is an ordinary key", () => {
  expect(Object.keys(values("__proto__: {a: 1}")[0])).toEqual(["__proto__"]);
});

const bomb = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join("\n");
const chain = Array.from({ length: 100 }, (_, n) => `k${n + 1}: &a${n + 1} [*a${n}]`).join("\n");
test.each([
  ["a tab", "a:\n\tb: 1", /^f.yaml:2:1: bad YAML.*\n {2}fix: indent with spaces/],
  ["an open bracket", "a: [b\nc: d", /^f.yaml:2:1: bad YAML/],
  ["an open quote", 'a: "b\nc: "d"', /^f.yaml:1:\d+: bad YAML/],
  ["a Markdown fence", "```yaml\na: 1\n```", /^f.yaml:1:1: .*\n.*Markdown fence/],
  ["a // comment", '// note\n{"a": 1}', /^f.yaml:1:1: .*\n.*comment with #/],
  ["a non-breaking space", "a:\u00a01\nb: 2", /^f.yaml:1:1: .*\n.*non-breaking/],
  ["a template", "a: {{ .Values.a }}", /^f.yaml:1:5: .*\n.*render the file/],
  ["an alias bomb", `k0: &a0 x\n${bomb}`, /^f.yaml:7:\d+: aliases expand/],
  ["a tower of aliases", `k0: &a0 x\n${chain}`, /aliases expand/],
  ["an alias of itself", "a: &a [*a]", /^f.yaml:1:8: this alias/],
  ["deep nesting", "[".repeat(50_000), /^f.yaml:1:\d\d: nested more than 64/],
  ["too many tokens", `[${"a,".repeat(200_000)}]`, /more than 300000 YAML tokens/],
  ["Latin-1", Buffer.from("a: b\nc: é", "latin1"), /^f.yaml:2:4: this is not valid UTF-8/],
  ["half a UTF-16 character", Buffer.from("\uFEFFa: bc", "utf16le").subarray(0, -1), /^f.yaml:1:5: .*UTF-16LE/],
  ["binary", "a\0", /^f.yaml:1:2: control character 0x00/],
])("%s is refused", (_, input, message) => {
  expect(() => documents(input)).toThrow(message);
});

test("JSON comes back as it was", () => {
  const property = fc.property(fc.jsonValue(), fc.constantFrom(0, 2, "\t"), (value, indent) => {
    const text = JSON.stringify({ value }, null, indent);
    expect(values(text)).toEqual([JSON.parse(text)]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("any text gives documents or an InputError", () => {
  const pieces = [
    ..."[]{},:'\"#|>-?!\n\t",
    "\n  ",
    "- ",
    ": ",
    "a",
    "&a ",
    "*a ",
    "<<: ",
    "\n---\n",
    "!!set ",
    "!!omap ",
    "%YAML 1.1\n",
  ];
  const property = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 25, size: "max" }), (parts) => {
    try {
      for (const document of documents(parts.join(""))) expect(document.locate(["a", 0]).line).toBeGreaterThan(0);
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
