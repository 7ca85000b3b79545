import { expect, test } from "vitest";
import { statusPatch } from "./status-patch.ts";

test("a provider's DisruptionTarget reaches the pod, once, and other writers' conditions stay", () => {
  const [gate, disruption] = [
    { type: "example.org/gate", status: "True" },
    { type: "DisruptionTarget", status: "True", reason: "PreemptionByScheduler" },
  ];
  const pod = { metadata: { uid: "u" }, spec: {}, status: { conditions: [gate, { ...disruption, status: "False" }] } };
  const { status } = statusPatch(pod, { phase: "Failed", conditions: [disruption] });
  expect(status.conditions).toMatchObject([disruption]);
  expect(status["$setElementOrder/conditions"]).toEqual([{ type: gate.type }, { type: disruption.type }]);
});
