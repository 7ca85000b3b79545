import fc from "fast-check";
import { expect, test } from "vitest";
import { formatLogs } from "./format-logs.ts";

async function formatted(chunks, request) {
  async function* source() {
    for (const [atMs, text] of chunks) yield { atMs, data: Buffer.from(text) };
  }
  let text = "";
  for await (const data of formatLogs(source(), request)) text += Buffer.from(data).toString();
  return text;
}

test("a line gets one timestamp, that of its first byte, and the limit counts it", async () => {
  const chunks = [
    [1000.5, "a\nb"],
    [2000, "c\n"],
  ];
  expect(await formatted(chunks, { timestamps: true })).toBe(
    "1970-01-01T00:00:01.000500000Z a\n1970-01-01T00:00:01.000500000Z bc\n",
  );
  expect(await formatted(chunks, { timestamps: true, limitBytes: 32 })).toBe("1970-01-01T00:00:01.000500000Z a");
});

test("however output is cut into chunks, since keeps exactly the lines that began late enough", async () => {
  const pieces = fc.array(fc.string({ unit: fc.constantFrom("x", "y", "\n"), maxLength: 5 }), { maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(pieces, fc.nat(8), async (texts, sinceMs) => {
      const early = texts.slice(0, sinceMs).join("");
      const late = texts.slice(sinceMs).join("");
      const expected = early === "" || early.endsWith("\n") ? late : late.replace(/^[^\n]*\n?/, "");
      expect(await formatted([...texts.entries()], { sinceMs })).toBe(expected);
    }),
    { seed: 1 },
  );
});
