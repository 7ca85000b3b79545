import { HttpError } from "@podferry/provider-kit/http-error";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseLogQuery } from "./log-query.ts";
import { routeOf } from "./routes.ts";

function resultOrRefusal(parse) {
  try {
    return parse();
  } catch (error) {
    expect(error).toBeInstanceOf(HttpError);
    return {};
  }
}

test("streaming paths may carry the pod's UID", () => {
  const pod = { namespace: "ns", name: "p" };
  expect(routeOf("/exec/ns/p/c")).toEqual({ kind: "exec", pod, container: "c" });
  expect(routeOf("/attach/ns/p/u/c")).toEqual({ kind: "attach", pod: { ...pod, uid: "u" }, container: "c" });
  expect(routeOf("/portForward/ns/p/u")).toEqual({ kind: "portForward", pod: { ...pod, uid: "u" } });
});

test("any path gives a whole route or a refusal", () => {
  const part = fc.oneof(fc.constantFrom("exec", "containerLogs", "portForward", "..", "", "constructor"), fc.string());
  const property = fc.property(fc.array(part, { maxLength: 6 }), (parts) => {
    const { pod, container } = resultOrRefusal(() => routeOf(`/${parts.join("/")}`));
    expect([pod?.namespace, pod?.name, container]).not.toContain("");
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("any log query gives whole, non-negative numbers or a refusal", () => {
  const name = fc.constantFrom("tailLines", "limitBytes", "sinceSeconds");
  const value = fc.oneof(fc.string(), fc.bigInt().map(String), fc.double().map(String), fc.nat().map(String));
  const property = fc.property(fc.array(fc.tuple(name, value), { maxLength: 2 }), (pairs) => {
    const { tailLines, limitBytes, sinceMs } = resultOrRefusal(() => parseLogQuery(new URLSearchParams(pairs), 1e12));
    for (const number of [tailLines, limitBytes, sinceMs]) expect(String(number ?? 0)).toMatch(/^\d+$/);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
