import { expect, test } from "vitest";
import { serviceVariables } from "./service-env.ts";

test("a Service gives its own variables and Docker's link variables", () => {
  const spec = { clusterIP: "fd00::1", ports: [{ name: "dns-udp", port: 53, protocol: "UDP" }] };
  expect(serviceVariables({ metadata: { name: "my-dns" }, spec })).toEqual({
    MY_DNS_SERVICE_HOST: "fd00::1",
    MY_DNS_SERVICE_PORT: "53",
    MY_DNS_SERVICE_PORT_DNS_UDP: "53",
    MY_DNS_PORT: "udp://[fd00::1]:53",
    MY_DNS_PORT_53_UDP: "udp://[fd00::1]:53",
    MY_DNS_PORT_53_UDP_PROTO: "udp",
    MY_DNS_PORT_53_UDP_PORT: "53",
    MY_DNS_PORT_53_UDP_ADDR: "fd00::1",
  });
});

test("a headless Service gives none", () => {
  expect(serviceVariables({ metadata: { name: "db" }, spec: { clusterIP: "None", ports: [{ port: 1 }] } })).toEqual({});
});
