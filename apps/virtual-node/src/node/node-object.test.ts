import { expect, test } from "vitest";
import { capacityOf } from "./node-object.ts";

test("capacity comes from the config, then the backend, then the defaults, and only the config can give zero", () => {
  const backendCapacity = { cpu: "0", memory: "8Gi", "nvidia.com/gpu": "4" };
  const capacity = capacityOf({ config: { capacity: { "nvidia.com/gpu": 0 } }, backendCapacity }, undefined);
  expect(capacity).toEqual({ cpu: "1000", memory: "8Gi", pods: "10000", "nvidia.com/gpu": "0" });
});

test("while the backend has not answered, the Node keeps the capacity that it shows", () => {
  expect(capacityOf({ config: { capacity: {} } }, { status: { capacity: { cpu: "16" } } }).cpu).toBe("16");
});
