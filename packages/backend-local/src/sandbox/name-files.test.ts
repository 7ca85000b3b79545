import { expect, test } from "vitest";
import { resolvConf } from "./name-files.ts";

test("dnsConfig adds to the machine's resolver, and its options win", () => {
  const machine = "# comment\r\nnameserver 192.0.2.1\r\nsearch old\nsearch a b\noptions ndots:5 edns0\n";
  const dnsConfig = {
    nameservers: ["192.0.2.1", "192.0.2.2"],
    searches: ["b", "c"],
    options: [{ name: "ndots", value: "1" }, { name: "rotate" }],
  };
  expect(resolvConf({ dnsPolicy: "ClusterFirst", dnsConfig }, machine)).toBe(
    "search a b c\nnameserver 192.0.2.1\nnameserver 192.0.2.2\noptions ndots:1 edns0 rotate\n",
  );
});
