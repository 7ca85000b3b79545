import { PassThrough } from "node:stream";
import { decode, encode } from "dns-packet";
import fc from "fast-check";
import { expect, test } from "vitest";
import { resolve } from "./dns.ts";

const query = (name) => encode({ id: 7, questions: [{ type: "A", name }] });
const withoutCluster = {
  domain: "cluster.local",
  nameservers: [],
  dialCluster: () => Promise.reject(new Error("no link")),
};

test("without a link, the cluster's names are missing, so that a search goes on to the site's", async () => {
  const rcodeOf = async (name) => decode(await resolve(withoutCluster, "UDP", query(name))).rcode;
  expect(await rcodeOf("example.org.default.svc.Cluster.Local")).toBe("NXDOMAIN");
  expect(await rcodeOf("example.org")).toBe("SERVFAIL");
});

test("a name that the site does not know is asked of the cluster", async () => {
  const echoing = { ...withoutCluster, dialCluster: async () => new PassThrough() };
  expect(await resolve(echoing, "UDP", query("corp.internal"))).toEqual(query("corp.internal"));
});

test("any bytes get an answer with their id, or none", async () => {
  const bytes = fc
    .tuple(fc.nat(30), fc.uint8Array({ maxLength: 20 }))
    .map(([keep, rest]) => Buffer.concat([query("a.b").subarray(0, keep), rest]));
  const property = fc.asyncProperty(bytes, async (sent) => {
    const answer = await resolve(withoutCluster, "UDP", sent);
    return answer === undefined || answer.readUInt16BE() === sent.readUInt16BE();
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
