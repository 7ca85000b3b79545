import { expect, test } from "vitest";
import { allows, backendsOf, egressOf, stickyBackend } from "./index.ts";

const party = (address, namespace, app) => ({
  address,
  namespaceLabels: { team: namespace },
  pod: {
    metadata: { namespace, labels: { app } },
    spec: { containers: [{ ports: [{ name: "http", containerPort: 80 }] }] },
  },
});
const [web, client, outsider] = [
  party("10.0.0.1", "a", "web"),
  party("10.0.0.2", "a", "client"),
  party("10.0.1.1", "b", "client"),
];
const machine = { address: "192.168.0.9" };
const policy = (app, rules, policyTypes) => ({
  metadata: { namespace: "a" },
  spec: { podSelector: { matchLabels: { app } }, policyTypes, ...rules },
});
const ingress = (...rules) => policy("web", { ingress: rules }, ["Ingress"]);
const egress = (...rules) => policy("client", { egress: rules }, ["Egress"]);
const CLIENTS = { matchLabels: { app: "client" } };

test.each([
  ["no policy", [], "client outsider machine"],
  ["no rule", [ingress()], ""],
  ["an empty rule", [ingress({})], "client outsider machine"],
  ["a pod selector, which stays in its namespace", [ingress({ from: [{ podSelector: CLIENTS }] })], "client"],
  ["every namespace, which is no machine", [ingress({ from: [{ namespaceSelector: {} }] })], "client outsider"],
  [
    "both selectors in one peer",
    [
      ingress({
        from: [
          {
            podSelector: CLIENTS,
            namespaceSelector: { matchExpressions: [{ key: "team", operator: "NotIn", values: ["a"] }] },
          },
        ],
      }),
    ],
    "outsider",
  ],
  [
    "a block with an exception",
    [ingress({ from: [{ ipBlock: { cidr: "0.0.0.0/0", except: ["10.0.0.0/24"] } }] })],
    "outsider machine",
  ],
  ["a named port", [ingress({ ports: [{ port: "http" }] })], "client outsider machine"],
  [
    "other ports",
    [ingress({ ports: [{ port: 81, endPort: 90 }, { port: 80, protocol: "UDP" }, { port: "grpc" }] })],
    "",
  ],
  ["two policies, which add up", [ingress(), ingress({ from: [{ podSelector: {} }] })], "client"],
  ["the caller's egress, which binds only its namespace", [egress()], "outsider machine"],
  [
    "egress to a range of ports",
    [egress({ to: [{ podSelector: {} }], ports: [{ port: 70, endPort: 80 }] })],
    "client outsider machine",
  ],
])("under %s", (_, policies, admitted) => {
  const callers = Object.entries({ client, outsider, machine });
  const passing = callers.filter(([, source]) => allows(policies, { source, target: web, port: 80, protocol: "TCP" }));
  expect(passing.map(([name]) => name).join(" ")).toBe(admitted);
});

test("outside the cluster, only blocks and rules without peers are open", () => {
  const rules = [
    { to: [{ podSelector: {} }] },
    { ports: [{ port: 53, protocol: "UDP" }, { port: "http" }] },
    { to: [{ ipBlock: { cidr: "1.0.0.0/8", except: ["1.1.0.0/16"] } }] },
  ];
  expect(egressOf([egress(...rules)], client.pod)).toEqual([
    { cidr: "0.0.0.0/0", ports: [{ protocol: "UDP", first: 53, last: 53 }] },
    { cidr: "1.0.0.0/8", except: ["1.1.0.0/16"] },
  ]);
  expect([egressOf([egress()], client.pod), egressOf([egress()], web.pod)]).toEqual([[], undefined]);
});

test("a Service leads to its ready backends, or else to those that still serve", () => {
  const service = {
    spec: {
      ports: [
        { name: "a", port: 1 },
        { name: "b", port: 2 },
      ],
    },
  };
  const endpoint = (address, conditions) => ({ addresses: [address], conditions });
  const stopping = endpoint("10.0.0.3", { ready: false, serving: true, terminating: true });
  const backends = (endpoints, port = 2) =>
    backendsOf(
      service,
      [
        {
          addressType: "IPv4",
          ports: [
            { name: "a", port: 81 },
            { name: "b", port: 82 },
          ],
          endpoints,
        },
      ],
      { port, protocol: "TCP" },
    );
  expect(backends([endpoint("10.0.0.1", {}), endpoint("10.0.0.2", { ready: false }), stopping])).toEqual([
    { address: "10.0.0.1", port: 82 },
  ]);
  expect(backends([stopping])).toEqual([{ address: "10.0.0.3", port: 82 }]);
  expect([backends(null), backends([stopping], 3)]).toEqual([[], []]);
});

test("a client keeps its backend when others go", () => {
  const all = [1, 2, 3, 4].map((last) => ({ address: `10.0.0.${last}`, port: 80 }));
  const chosen = stickyBackend(all, "10.1.0.1");
  for (const gone of all.filter((it) => it !== chosen[0]))
    expect(
      stickyBackend(
        all.filter((it) => it !== gone),
        "10.1.0.1",
      ),
    ).toEqual(chosen);
});
