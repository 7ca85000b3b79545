import fc from "fast-check";
import { expect, test } from "vitest";
import { isWithin, toAddress, toNumber } from "../addresses.ts";
import { nameserversIn, routesOf, seenFromPod } from "./routes.ts";

/** What the launcher's `find_route` makes of the text. */
function actionFor(text, address, port, { protocol = 6, hasRouter = true } = {}) {
  const value = toNumber(address);
  const lines = text.split("\n").map((line) => line.split(" "));
  const matches = ([first, last, only, low, high, action]) =>
    value >= first &&
    value <= last &&
    [0, protocol].includes(Number(only)) &&
    port >= low &&
    port <= high &&
    (hasRouter || action !== "router");
  return lines.find((line) => line.length === 6 && matches(line))?.[5] ?? "refuse";
}

const cluster = { key: "k", cidrs: ["10.96.0.0/12"], nameserver: "10.96.0.10", domain: "cluster.local" };
const address = fc.nat(2 ** 32 - 1).map(toAddress);
const cidr = fc.tuple(address, fc.nat(6)).map((parts) => parts.join("/"));

test.each([
  ["8.8.8.8", 443, true, "direct"],
  ["10.100.0.1", 80, true, "router"],
  ["10.100.0.1", 80, false, "refuse"],
  ["10.96.0.10", 53, true, "router"],
  ["10.96.0.10", 53, false, "127.0.0.53"],
  ["169.254.1.2", 53, true, "127.0.0.53"],
  ["169.254.1.2", 22, true, "refuse"],
  ["198.18.0.5", 80, true, "refuse"],
])("%s:%d, with a router %s, is %s", (to, port, hasRouter, action) => {
  expect(actionFor(routesOf({ cluster }, ["127.0.0.53"]), to, port, { hasRouter })).toBe(action);
});

test("a pod goes straight to just what its egress rules allow, and never to the machine's loopback", () => {
  const rule = fc.record({
    cidr,
    except: fc.array(cidr, { maxLength: 2 }),
    ports: fc.constantFrom(
      undefined,
      [],
      [{ protocol: "TCP", first: 80, last: 90 }],
      [{ protocol: "UDP", first: 80, last: 80 }],
    ),
  });
  const property = fc.property(
    fc.array(rule, { maxLength: 3 }),
    address,
    fc.constantFrom(80, 91),
    (egress, to, port) => {
      const isOpen = ({ cidr, except, ports }) =>
        isWithin([cidr], to) &&
        !isWithin(except, to) &&
        (ports?.some((it) => it.protocol === "TCP" && port <= it.last) ?? true);
      const isReserved = isWithin(["0.0.0.0/8", "127.0.0.0/8", "224.0.0.0/3", "169.254.1.0/24", "198.18.0.0/15"], to);
      expect(actionFor(routesOf({ egress }, []), to, port)).toBe(
        egress.some(isOpen) && !isReserved ? "direct" : "refuse",
      );
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a pod that is off the cluster's network does not reach it from its machine", () => {
  const text = routesOf({ refusedCidrs: cluster.cidrs }, []);
  expect([actionFor(text, "10.100.0.1", 80), actionFor(text, "10.1.0.1", 80)]).toEqual(["refuse", "direct"]);
});

test("a policy that denies DNS denies the machine's own resolver too", () => {
  expect(actionFor(routesOf({ egress: [] }, ["127.0.0.53"]), "169.254.1.2", 53)).toBe("refuse");
});

test("resolvers that a pod could not dial get other addresses", () => {
  const text = "# made\r\nnameserver 127.0.0.53\r\nnameserver\t10.0.0.2 # site\nnameserver fe80::1%eth0\nsearch a.b\n";
  expect(nameserversIn(text)).toEqual(["127.0.0.53", "10.0.0.2", "fe80::1"]);
  expect(nameserversIn(seenFromPod(text))).toEqual(["169.254.1.2", "10.0.0.2", "169.254.1.4"]);
  expect(seenFromPod(text)).toContain("search a.b");
  expect(seenFromPod("")).toBe("nameserver 169.254.1.2\n");
});
