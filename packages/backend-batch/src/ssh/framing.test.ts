import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { bootstrapCommand, scriptLine, Unframer } from "./framing.ts";

const NONCE = "0123456789abcdef";
const seeded = { seed: 1 };
const nearMarks = fc
  .array(fc.constantFrom("<", "/", ">", "0", "123", "</0123", "\n", "é"))
  .map((parts) => parts.join(""));

test("the script's output and exit code come out of any noise, however it is cut up", () => {
  const sizes = fc.infiniteStream(fc.integer({ min: 1, max: 30 }));
  const property = fc.property(nearMarks, nearMarks, nearMarks, sizes, (before, output, after, lengths) => {
    const unframer = new Unframer(NONCE);
    const pieces = [];
    for (let rest = Buffer.from(`${before}<${NONCE}>${output}</${NONCE}>042${after}`); rest.length > 0; ) {
      const length = lengths.next().value;
      pieces.push(unframer.push(rest.subarray(0, length)));
      rest = rest.subarray(length);
    }
    expect([Buffer.concat(pieces).toString(), unframer.exitCode]).toEqual([output, 42]);
  });
  fc.assert(property, seeded);
});

test("any arguments reach the script unchanged", () => {
  const args = fc.sample(fc.oneof(fc.string(), fc.string({ unit: "binary-ascii" }), fc.string({ unit: "grapheme" })), {
    ...seeded,
    numRuns: 300,
  });
  const texts = args.map((text) => text.replaceAll("\0", "\n"));
  const input = scriptLine(NONCE, `printf '%s\\0' "$@"`, texts);
  const output = execFileSync("sh", ["-c", bootstrapCommand(NONCE)], { input, stdio: "pipe" });
  expect(new Unframer(NONCE).push(output).toString().split("\0")).toEqual([...texts, ""]);
});

test("a script whose line was cut short does not run", () => {
  const input = scriptLine(NONCE, "echo ran", []).slice(0, -1);
  expect(String(execFileSync("sh", ["-c", `${bootstrapCommand(NONCE)}; true`], { input, stdio: "pipe" }))).toBe(
    `<${NONCE}>`,
  );
});
