import { expect, test } from "vitest";
import { withAddress } from "./shown-address.ts";

const status = { phase: "Running", podIP: "198.18.0.7", conditions: [{ type: "Ready", status: "True" }] };
const shown = (address, pod) => {
  const { podIP, conditions } = withAddress(status, address, pod);
  return [podIP, conditions[0].status];
};

test("a pod shows its gateway's address or none, and is Ready once that can reach it", () => {
  expect(shown({ wasLinked: false })).toEqual([undefined, "False"]);
  expect(shown({ ip: "10.0.0.1", wasLinked: false })).toEqual(["10.0.0.1", "False"]);
  expect(shown({ ip: "10.0.0.1", wasLinked: true })).toEqual(["10.0.0.1", "True"]);
});

test("a restart of the daemon takes no pod out of its Services", () => {
  expect(shown({ wasLinked: false }, { status: { ...status, podIP: "10.0.0.1" } })).toEqual(["10.0.0.1", "True"]);
});
