import { expect, test } from "vitest";
import { planGateways } from "./gateway-plan.ts";

const specOf = ({ image = "new", address = "daemon:1" } = {}) => ({
  containers: [{ image, args: ["gateway", address] }],
});
const gateway = (name, { uid, phase = "Running", podIP = "10.0.0.1", deletionTimestamp, ...spec } = {}) => ({
  metadata: { name, deletionTimestamp, annotations: uid && { "podferry.io/pod-uid": uid } },
  spec: specOf(spec),
  status: { phase, podIP },
});

test.each([
  ["none yet", [], 2, ""],
  ["one that is bound is no spare", [gateway("a", { uid: "live" }), gateway("b")], 1, ""],
  ["its pod has ended", [gateway("a", { uid: "ended" })], 2, "a"],
  ["too many, of which one is not up", [gateway("a", { podIP: "" }), gateway("b"), gateway("c")], 0, "a"],
  ["an older image", [gateway("a", { image: "old" }), gateway("b", { image: "old", uid: "live" })], 2, "a"],
  ["it dials a daemon that has moved", [gateway("a", { address: "old:1", uid: "live" })], 2, "a"],
  [
    "evicted, or on its way out",
    [gateway("a", { phase: "Failed" }), gateway("b", { deletionTimestamp: "now" })],
    2,
    "a",
  ],
])("%s", (_, gateways, create, removed) => {
  const plan = planGateways(gateways, { unbound: 2, template: { spec: specOf() }, isWanted: (uid) => uid === "live" });
  expect([plan.create, plan.remove.map(({ metadata }) => metadata.name).join()]).toEqual([create, removed]);
});
