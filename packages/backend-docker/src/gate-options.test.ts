import { expect, test } from "vitest";
import { suitsGate } from "./gate-options.ts";

const confined = { allowPrivilegeEscalation: false };
const dropsAll = { ...confined, capabilities: { drop: ["ALL"] } };

test.each([
  [{}, "app", true],
  [confined, "", true],
  [confined, "0:5", true],
  [confined, "app", false],
  [{ ...confined, runAsUser: 0 }, "app", true],
  [{ ...confined, runAsUser: 10 }, "root", false],
  [dropsAll, "app", true],
  [{ ...confined, capabilities: { drop: ["ALL"], add: ["NET_BIND_SERVICE"] } }, "app", false],
])("a gate costs no file capability with %j and USER %j: %s", (security, User, expected) => {
  expect(suitsGate({ security, mounts: [] }, { User })).toBe(expected);
});

test("a gate makes no mount point in a volume", () => {
  const suits = (target) => suitsGate({ security: {}, mounts: [{ target }] }, {});
  expect(["dev/", "/dev", "/dev/shm"].map(suits)).toEqual([false, false, true]);
});
