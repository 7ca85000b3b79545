import fc from "fast-check";
import { expect, test, vi } from "vitest";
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

const many = (item) => Array(1000).fill(item);
const badMap = Object.fromEntries(many(1).map((value, index) => [`key${index}`, value]));
const pod = { metadata: { name: "p", uid: "u" }, spec: { containers: [{ name: "app", image: "i" }] } };

test.each([
  ["[0].metadata", statusSchema, many({})],
  ["[0].spec.containers[0]", statusSchema, [{ metadata: { uid: "u" }, spec: { containers: many(1) } }]],
  ["secrets[0].metadata.name", createSchema, { pod, secrets: many({}) }],
  ["container[0].configMaps[0]", createSchema, { pod, container: [{ configMaps: many(1) }] }],
  [
    "projectedvolumesmaps[0].data.key0",
    createSchema,
    { pod, projectedvolumesmaps: [{ metadata: { name: "n" }, data: badMap }] },
  ],
  ["configMaps[0].metadata.name", podInputSchema, { pod, configMaps: many({}) }],
  ["tokens[0].volume", podInputSchema, { pod, tokens: many({}) }],
  ["serviceEnv.key0", podInputSchema, { pod, serviceEnv: badMap }],
  ["node.allocatable.key0", podInputSchema, { pod, node: { allocatable: badMap } }],
])("checking stops at the fault in %s", (field, schema, body) => {
  const safeParse = vi.fn(schema.safeParse.bind(schema));
  expect(() => parse(body, { safeParse })).toThrow(`${field}: `);
  expect(safeParse.mock.results[0].value.error.issues).toHaveLength(1);
});

test("a body is refused before its objects outgrow its text", () => {
  expect(() => parse(Array(20_000).fill({}))).toThrow("more than one object or list in 8 bytes");
  const spec = { containers: Array(100_000).fill({ name: "" }) };
  expect(() => parse({ pod: { ...pod, spec } }, podInputSchema)).toThrow("pod: holds more than 100000 objects");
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
