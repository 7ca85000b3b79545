import { splitHostPort } from "@podferry/system/host-port";
import { expect, test } from "vitest";
import { nodeConfigSchema } from "./config.ts";

test.each([
  [{ name: "Upper" }, "name"],
  [{ listen: "0.0.0.0:70000" }, "listen"],
  [{ address: "host.example.org" }, "address"],
  [{ apiAddressForPods: "https://api:6443" }, "apiAddressForPods"],
  [{ capacity: { cpu: "lots" } }, "capacity.cpu"],
  [{ capacity: { cpu: -1 } }, "capacity.cpu"],
  [{ labels: { site: "a b" } }, "labels.site"],
  [{ taints: [{ key: "a", effect: "Never" }] }, "taints.0.effect"],
  [{ tls: { certFile: "a" } }, "tls"],
  [{ tls: { certFile: "a", keyFile: "b", csr: {} } }, "tls"],
])("%j is refused at %s", (section, field) => {
  expect(nodeConfigSchema.safeParse(section).error?.issues[0].path.join(".")).toBe(field);
});

test("an IPv6 address needs brackets", () => {
  expect(splitHostPort("[::1]:10250")).toEqual({ host: "::1", port: 10250 });
  expect(splitHostPort("::1:10250")).toBeUndefined();
});
