import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { Server, ServerCredentials, status } from "@grpc/grpc-js";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runHook } from "./hook.ts";
import { runProbe } from "./probe.ts";

const { signal } = new AbortController();
const ports = { http: 0, grpc: 0 };
let seenHeaders;
const redirects = { "/near": "/200", "/far": "http://elsewhere.invalid/", "/loop": "/loop" };
const web = createServer((request, response) => {
  seenHeaders = request.headers;
  if (request.url in redirects) response.writeHead(302, { location: redirects[request.url] }).end("moved");
  else if (request.url !== "/hang") response.writeHead(Number(request.url.slice(1))).end();
});
const grpc = new Server();

beforeAll(async () => {
  await once(web.listen(0, "127.0.0.1"), "listening");
  ports.http = web.address().port;
  const same = (bytes) => bytes;
  const answers = { "": Buffer.from([8, 1]), down: Buffer.from([8, 2]) };
  grpc.addService(
    { check: { path: "/grpc.health.v1.Health/Check", requestDeserialize: same, responseSerialize: same } },
    {
      check: ({ request }, reply) =>
        answers[request.subarray(2)] ? reply(null, answers[request.subarray(2)]) : reply({ code: status.NOT_FOUND }),
    },
  );
  ports.grpc = await new Promise((resolve) =>
    grpc.bindAsync("127.0.0.1:0", ServerCredentials.createInsecure(), (_, port) => resolve(port)),
  );
});

afterAll(() => {
  web.closeAllConnections();
  web.close();
  grpc.forceShutdown();
});

function target(overrides = {}) {
  const dial = async (host, port) => {
    const socket = connect(port, host);
    await once(socket, "connect");
    return socket;
  };
  return {
    container: { name: "app", ports: [{ name: "web", containerPort: ports.http }] },
    podIp: "127.0.0.1",
    connect: dial,
    ...overrides,
  };
}

const probe = (handler, overrides) => runProbe(target(overrides), { timeoutSeconds: 20, ...handler }, signal);

test.each([
  ["/200", { result: "passed" }],
  ["near", { result: "passed" }],
  ["/503", { result: "failed", message: "HTTP probe failed with statuscode: 503" }],
  ["/far", { result: "passed", message: "Probe terminated redirects, Response body: moved" }],
  ["/loop", { result: "failed", message: expect.stringContaining("stopped after 10 redirects") }],
])("an HTTP probe of %s", async (path, outcome) => {
  expect(await probe({ httpGet: { port: "web", path } })).toEqual(outcome);
});

test("an HTTP probe sends the kubelet's headers unless they are overridden", async () => {
  await probe({
    httpGet: {
      port: "web",
      path: "/200",
      httpHeaders: [
        { name: "Accept", value: "" },
        { name: "host", value: "virtual" },
      ],
    },
  });
  expect(seenHeaders).toEqual({ "user-agent": "kube-probe/1.34", host: "virtual", connection: "close" });
});

test("a time-out and a refused connection fail; an unknown port name and an unreachable backend count neither way", async () => {
  const rejecting = (error) => ({ connect: () => Promise.reject(error) });
  expect(await probe({ httpGet: { port: "web", path: "/hang" }, timeoutSeconds: 0.05 })).toMatchObject({
    result: "failed",
  });
  expect(await probe({ tcpSocket: { port: "web" } })).toEqual({ result: "passed" });
  expect(
    await probe({ tcpSocket: { port: 80 } }, rejecting(Object.assign(new Error(), { code: "ECONNREFUSED" }))),
  ).toEqual({
    result: "failed",
    message: "dial tcp 127.0.0.1:80: connect: connection refused",
  });
  expect(await probe({ tcpSocket: { port: "nameless" } })).toMatchObject({ result: "errored" });
  expect(await probe({ tcpSocket: { port: 80 } }, rejecting(new Error("daemon is down")))).toMatchObject({
    result: "errored",
  });
});

test.each([
  ["", "passed"],
  ["down", "failed"],
  ["unknown", "failed"],
])("a gRPC probe of the service %j has %s", async (service, result) => {
  expect(await probe({ grpc: { port: ports.grpc, service } })).toMatchObject({ result });
});

test("an HTTP hook passes on any response, and falls back from HTTPS", async () => {
  const httpHeaders = [{ name: "Authorization", value: "secret" }];
  expect(
    await runHook(target(), { httpGet: { port: "web", path: "/500", scheme: "HTTPS", httpHeaders } }, signal),
  ).toBe(true);
  expect(seenHeaders["user-agent"]).toBe("kube-lifecycle/1.34");
  expect(seenHeaders.authorization).toBeUndefined();
});
