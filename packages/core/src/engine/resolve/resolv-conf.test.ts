import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeResolvConf, resolvConfOf } from "./resolv-conf.ts";

const dnsConfig = {
  nameservers: ["192.0.2.2", "192.0.2.3", "192.0.2.4"],
  searches: ["b.test", "a.test"],
  options: [{ name: "ndots", value: "2" }, { name: "rotate" }],
};

test("the pod's settings follow the inherited ones, and its options win", () => {
  const base = "# comment\nnameserver 192.0.2.1 # first\r\nsearch old.test\nsearch a.test\noptions ndots:5 edns0\n";
  expect(mergeResolvConf(base, { dnsConfig })).toBe(
    "search a.test b.test\nnameserver 192.0.2.1\nnameserver 192.0.2.2\nnameserver 192.0.2.3\noptions ndots:2 edns0 rotate\n",
  );
});

test("merging again changes nothing, as preparing a sandbox may be repeated", () => {
  const words = fc.array(fc.oneof(fc.constantFrom("\nsearch", "\nnameserver", "\noptions", "."), fc.string()));
  const property = fc.property(words, (base) => {
    const once = mergeResolvConf(base.join(" "), { dnsConfig });
    expect(mergeResolvConf(once, { dnsConfig })).toBe(once);
  });
  fc.assert(property, { seed: 1 });
});

test("on the cluster's network, dnsPolicy chooses the resolver", () => {
  const network = { cluster: { nameserver: "10.96.0.10", domain: "c.local" } };
  const of = (dnsPolicy) =>
    resolvConfOf("nameserver 1.1.1.1\nsearch site\noptions rotate", {
      pod: { metadata: { namespace: "n" }, spec: { dnsPolicy } },
      network,
    });
  expect(of("ClusterFirst")).toBe(
    "search n.svc.c.local svc.c.local c.local site\nnameserver 10.96.0.10\noptions ndots:5\n",
  );
  expect(of("Default")).toBe("search site\nnameserver 1.1.1.1\noptions rotate\n");
});
