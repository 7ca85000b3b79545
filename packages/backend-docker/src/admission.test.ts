import { DEFAULT_SETTINGS } from "@podferry/core";
import { expect, test } from "vitest";
import { admitOnDocker } from "./admission.ts";

const refusedFields = (spec, others = [], settings = DEFAULT_SETTINGS) =>
  admitOnDocker(
    { spec },
    others.map((spec) => ({ spec })),
    settings,
  ).refusals.map(({ field }) => field);

test.each([
  [{}, { hostIP: "127.0.0.1" }, 1],
  [{ hostIP: "0.0.0.0" }, { hostIP: "127.0.0.1" }, 1],
  [{ hostIP: "127.0.0.2" }, { hostIP: "127.0.0.1" }, 0],
  [{ protocol: "UDP" }, {}, 0],
])("host port %j beside %j has %i refusals", (wanted, taken, count) => {
  const spec = (port) => ({ containers: [{ ports: [{ containerPort: 80, hostPort: 80, ...port }] }] });
  expect(refusedFields(spec(wanted), [spec(taken)])).toHaveLength(count);
});

test("an unsafe sysctl needs allowPrivileged", () => {
  const spec = {
    containers: [],
    securityContext: { sysctls: [{ name: "net/ipv4/tcp_rmem" }, { name: "kernel.msgmax" }] },
  };
  expect(refusedFields(spec)).toEqual(["spec.securityContext.sysctls[1]"]);
  expect(refusedFields(spec, [], { security: { allowPrivileged: true } })).toEqual([]);
});

test("an AMD GPU is refused", () => {
  const containers = [{ resources: { limits: { "amd.com/gpu": "1" } } }];
  expect(refusedFields({ containers })).toEqual(["spec.containers[0].resources.limits.amd.com/gpu"]);
});
