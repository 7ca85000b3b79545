import fc from "fast-check";
import { expect, test } from "vitest";
import { capacityIn, statusReplySchema } from "./upstream-replies.ts";

test("reads Go's and Python's spellings, and drops what has no state or exit code", () => {
  const reply = statusReplySchema.parse([
    {
      uid: "a",
      JID: "7",
      initContainers: null,
      containers: [
        { name: "python", state: { terminated: { exitCode: 2, reason: null }, running: null, waiting: null } },
        { name: "local-time", state: { running: { startedAt: "2026-01-02T03:04:05.678+01:00" } } },
        { name: "zero-time", state: { running: { startedAt: "0001-01-01T00:00:00Z" } } },
        { name: "no-code", state: { terminated: { reason: "Completed" } } },
      ],
    },
    { UID: "unknown", containers: [{ name: "app", state: {} }] },
  ]);
  expect([...reply.keys()]).toEqual(["a"]);
  expect(reply.get("a")).toEqual({
    jobId: "7",
    containers: [
      { name: "python", state: { terminated: { exitCode: 2, reason: "Error" } } },
      { name: "local-time", state: { running: { startedAt: "2026-01-02T02:04:05Z" } } },
      { name: "zero-time", state: { running: {} } },
    ],
  });
});

test("one pod's malformed entry never hides another's", () => {
  const good = { UID: "good", containers: [{ name: "app", state: { running: {} } }] };
  const bad = fc.oneof(
    fc.jsonValue(),
    fc.jsonValue().map((state) => ({ UID: "bad", containers: [{ name: "app", state }] })),
    fc
      .jsonValue()
      .map((startedAt) => ({ UID: "bad", containers: [{ name: "app", state: { running: { startedAt } } }] })),
  );
  const property = fc.property(bad, (entry) => statusReplySchema.parse([entry, good]).has("good"));
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("capacity leaves out what is zero or no quantity", () => {
  const resources = {
    cpu: "8",
    memory: "0",
    pods: "many",
    accelerators: [{ resourceType: "nvidia.com/gpu", available: "2" }],
  };
  expect(capacityIn({ resources })).toEqual({ cpu: "8", "nvidia.com/gpu": "2" });
  for (const ping of [undefined, null, [], "PONG"]) expect(capacityIn(ping)).toEqual({});
});
