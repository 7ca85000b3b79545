import { environmentOf } from "@podferry/core/resolve";
import fc from "fast-check";
import { expect, test } from "vitest";
import { upstreamInput } from "./upstream-input.ts";
import { createSchema } from "./upstream-requests.ts";

const item = (name, fields) => ({ [`k:{"name":"${name}"}`]: fields });
const declared = {
  ...item("A", { "f:value": {} }),
  ...item("SECRET", { "f:valueFrom": {} }),
  ...item("URL", { "f:value": {} }),
};
const managedFields = [{ fieldsV1: { "f:spec": { "f:containers": item("app", { "f:env": declared }) } } }];

function arriving(values, literalsAreRaw) {
  const env = Object.entries(values).map(([name, value]) => ({ name, value }));
  const pod = {
    metadata: { name: "p", uid: "u", managedFields },
    spec: { containers: [{ name: "app", image: "i", env }] },
  };
  const input = upstreamInput(createSchema.parse({ pod }), literalsAreRaw);
  return Object.fromEntries(environmentOf(input, input.pod.spec.containers[0], {}));
}

test("the values that a caller has resolved arrive as they are", () => {
  const text = fc.string({ unit: fc.constantFrom("$", "(", ")", "A", "$(A)", "$(SECRET)") });
  const values = fc.record({ A: text, SECRET: text, URL: text, FROM_ENV_FROM: text });
  const property = fc.property(values, (sent) => void expect(arriving(sent, false)).toEqual(sent));
  fc.assert(property, { seed: 1 });
});

test("for a caller that skips resolution, only the pod's own literals are expanded", () => {
  const sent = { A: "a", SECRET: "$(A)$$", URL: "$(A):$(SECRET):$$(A)", FROM_ENV_FROM: "$(A)" };
  expect(arriving(sent, true)).toEqual({ ...sent, URL: "a:$(A)$$:$(A)" });
});
