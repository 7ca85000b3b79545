import { podOf, sidecar } from "@podferry/testkit";
import { expect, test } from "vitest";
import { canonicalQuantity, parseQuantity } from "./quantity.ts";
import { podRequests, qosClass } from "./resources.ts";

const cpu = (name, amount) => ({ name, resources: { requests: { cpu: amount } } });

test.each([
  ["700m", 0.7],
  ["1.5Gi", 1.5 * 2 ** 30],
  ["1e3", 1000],
  ["2E", 2e18],
  ["1k", 1000],
  [".5", 0.5],
  ["1K", Number.NaN],
  ["", Number.NaN],
  ["1 Gi", Number.NaN],
])("the quantity %j is %d", (text, value) => expect(parseQuantity(text)).toBe(value));

test.each([
  ["1024Ki", "1Mi"],
  ["1.5Gi", "1536Mi"],
  ["1000M", "1G"],
  ["1048576", "1048576"],
  ["1e6", "1e6"],
])("the API server spells %s as %s", (text, spelled) => expect(canonicalQuantity(text)).toBe(spelled));

test("an init container's peak counts the sidecars before it, and no others", () => {
  const initContainers = [sidecar("before", cpu("before", "1")), cpu("init", "4"), sidecar("after", cpu("after", "2"))];
  expect(podRequests(podOf({ initContainers, containers: [cpu("app", "1")] }))).toEqual({ cpu: 5 });
  expect(podRequests(podOf({ initContainers, containers: [cpu("app", "3")], overhead: { cpu: "100m" } }))).toEqual({
    cpu: 6.1,
  });
});

test("thousandths add up exactly", () => {
  expect(podRequests(podOf({ containers: [cpu("a", "100m"), cpu("b", "200m")] }))).toEqual({ cpu: 0.3 });
});

test("the QoS class looks at every container", () => {
  const limited = { name: "app", resources: { limits: { cpu: "1", memory: "1Gi" } } };
  expect(qosClass(podOf())).toBe("BestEffort");
  expect(qosClass(podOf({ containers: [limited] }))).toBe("Guaranteed");
  expect(qosClass(podOf({ containers: [limited], initContainers: ["init"] }))).toBe("Burstable");
});
