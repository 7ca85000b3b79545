import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { podInputSchema } from "../untrusted-pod.ts";
import { createSchema, deleteSchema, logsSchema, statusSchema } from "../upstream/upstream-requests.ts";
import { MAX_NESTING, parseBody } from "./request-body.ts";

const parse = (value, schema = z.unknown()) => parseBody(Buffer.from(JSON.stringify(value)), schema);
const nested = (depth, leaf) => (depth === 0 ? leaf : [nested(depth - 1, leaf)]);

test("nesting is counted exactly, whatever the strings hold", () => {
  const text = fc.string({ unit: fc.constantFrom(...'[]{}"\\é') });
  const property = fc.property(text, (leaf) => {
    expect(parse([leaf, nested(MAX_NESTING - 1, leaf)])).toEqual([leaf, nested(MAX_NESTING - 1, leaf)]);
    expect(() => parse([leaf, nested(MAX_NESTING, leaf)])).toThrow("nested more than");
  });
  fc.assert(property, { seed: 1 });
});

test("a syntax error does not quote the body", () => {
  expect(() => parseBody(Buffer.from('{"password": hunter2}'), z.unknown())).toThrow(/^body: not valid JSON$/);
});

test("any JSON in any route's fields is accepted or gets a 400", () => {
  const key = fc.constantFrom(
    "pod",
    "metadata",
    "spec",
    "uid",
    "containers",
    "container",
    "secrets",
    "Opts",
    "data",
    "__proto__",
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.jsonValue({ maxDepth: 1 }),
      fc.dictionary(key, tie("value")),
      fc.array(tie("value"), { maxLength: 2 }),
    ),
  }));
  const schemas = fc.constantFrom(createSchema, deleteSchema, logsSchema, statusSchema, podInputSchema);
  const property = fc.property(value, schemas, (body, schema) => {
    try {
      parse(body, schema);
    } catch (error) {
      expect(error).toMatchObject({ status: 400 });
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
