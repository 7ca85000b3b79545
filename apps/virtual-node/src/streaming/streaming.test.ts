import { once } from "node:events";
import { createServer, request } from "node:http";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { ProviderError, SILENT_LOGGER } from "@podferry/core";
import { eventually } from "@podferry/testkit";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createWebSocketStream, WebSocket } from "ws";
import { handleStreamUpgrade } from "./index.ts";
import { MAX_STREAMS } from "./limits.ts";
import { CONTROL, controlFrame, dataFrame, FrameParser } from "./spdy/frames.ts";
import { HeaderEncoder } from "./spdy/headers.ts";
import { uint32 } from "./spdy/length-prefixed.ts";

// kubectl and the real backends are in tooling/e2e. These are the clients and faults that kubectl cannot produce.

const MEGABYTE = Buffer.alloc(2 ** 20);

function fakeSession() {
  const session = { stdin: new PassThrough(), stdout: new PassThrough(), stderr: new PassThrough() };
  session.exitCode = new Promise((resolve) => {
    session.exit = (code) => {
      session.stdout.end();
      session.stderr.end();
      resolve(code);
    };
  });
  return Object.assign(session, { resize: vi.fn(), close: vi.fn() });
}

async function serve(provider) {
  const server = createServer().on("upgrade", (request, socket, head) => {
    const route = { kind: request.url.slice(1).split("?")[0], uid: "u", container: "c" };
    void handleStreamUpgrade({ request, socket, head, provider, log: SILENT_LOGGER, route });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

function upgrade(address, path, protocol) {
  const headers = { Connection: "Upgrade", Upgrade: "SPDY/3.1", "X-Stream-Protocol-Version": protocol };
  return new Promise((resolve) => {
    request(`http://${address}${path}`, { method: "POST", headers })
      .on("upgrade", (_, socket) => resolve(spdyClient(socket)))
      .on("response", async (response) => resolve({ status: response.statusCode, body: await text(response) }))
      .end();
  });
}

function spdyClient(socket) {
  const [parser, encoder, frames] = [new FrameParser(), new HeaderEncoder(), []];
  socket.on("error", () => {}).on("data", (chunk) => frames.push(...parser.push(chunk)));
  onTestFinished(() => void socket.destroy());
  let lastId = -1;
  const open = (headers) => {
    lastId += 2;
    const block = encoder.encode(new Map(Object.entries(headers)));
    socket.write(controlFrame(CONTROL.synStream, uint32(lastId), Buffer.alloc(6), block));
    return lastId;
  };
  const read = async (id) => {
    await eventually(() => expect(frames.some((frame) => frame.streamId === id && frame.fin)).toBe(true));
    return frames.flatMap((frame) => (frame.streamId === id && frame.data) || []).join("");
  };
  return { socket, frames, open, read };
}

function tunnel(address) {
  const protocol = "SPDY/3.1+portforward.k8s.io";
  const socket = new WebSocket(`ws://${address}/portForward`, { headers: { "Sec-WebSocket-Protocol": protocol } });
  socket.on("upgrade", ({ headers }) => {
    // ws drops a connection whose protocol it did not ask for itself.
    if (headers["sec-websocket-protocol"] === protocol) delete headers["sec-websocket-protocol"];
  });
  return createWebSocketStream(socket);
}

async function webSocketClient(address, path, protocol) {
  const socket = new WebSocket(`ws://${address}${path}`, protocol ? [protocol] : []);
  const base64 = protocol.includes("base64");
  const channels = [];
  socket.on("message", (message) => {
    const index = base64 ? Number(message.toString()[0]) : message[0];
    const data = base64 ? Buffer.from(message.toString().slice(1), "base64") : message.subarray(1);
    channels[index] = (channels[index] ?? "") + data.toString("latin1");
  });
  const closed = once(socket, "close");
  await once(socket, "open");
  onTestFinished(() => socket.terminate());
  const send = (index, data) =>
    socket.send(base64 ? `${index}${btoa(data)}` : Buffer.concat([Buffer.of(index), Buffer.from(data)]));
  return { socket, channels, closed, send };
}

const failedWith3 = (protocol) =>
  /^v[45]/.test(protocol)
    ? expect.stringContaining('"reason":"NonZeroExitCode","details":{"causes":[{"reason":"ExitCode","message":"3"}]}')
    : "command terminated with non-zero exit code: 3";

const VERSIONS = ["", "v2.", "v3.", "v4.", "v5."].map((version) => `${version}channel.k8s.io`);
const ALL_STREAMS = "/exec?command=a+b&command=&input=1&output=1&error=1";

describe("exec", () => {
  test.each(VERSIONS)("over SPDY with %s", async (protocol) => {
    const session = fakeSession();
    const exec = vi.fn(async () => session);
    const { socket, open, read } = await upgrade(await serve({ exec }), ALL_STREAMS, protocol);
    const [error, stdin, stdout, stderr] = ["error", "stdin", "stdout", "stderr"].map((streamType) =>
      open({ streamType }),
    );
    socket.write(dataFrame(stdin, Buffer.from("in"), true));
    session.stdout.write(await text(session.stdin));
    session.stderr.write("err");
    session.exit(3);
    expect(await Promise.all([stdout, stderr, error].map(read))).toEqual(["in", "err", failedWith3(protocol)]);
    expect(exec).toHaveBeenCalledWith({ uid: "u", container: "c" }, ["a b", ""], { stdin: true, tty: false });
  });

  test.each([...VERSIONS, "", "base64.channel.k8s.io", "v4.base64.channel.k8s.io"])(
    "over WebSocket with '%s'",
    async (protocol) => {
      const session = fakeSession();
      const client = await webSocketClient(await serve({ exec: async () => session }), ALL_STREAMS, protocol);
      client.send(0, "in");
      session.stdout.write((await once(session.stdin, "data"))[0]);
      session.stderr.write("err");
      session.exit(3);
      await client.closed;
      expect(client.channels.slice(1)).toEqual(["in", "err", failedWith3(protocol)]);
    },
  );

  test("v5 closes the input, and a size sent before the start is applied", async () => {
    const session = fakeSession();
    const address = await serve({ exec: () => sleep(50, session) });
    const { send } = await webSocketClient(address, `${ALL_STREAMS}&tty=1`, "v5.channel.k8s.io");
    send(4, '{"Width":80,"Height":24}');
    send(0, "in");
    send(255, [0]);
    expect(await text(session.stdin)).toBe("in");
    expect(session.resize).toHaveBeenCalledWith({ columns: 80, rows: 24 });
  });

  test("a command that cannot be launched is reported on the error channel", async () => {
    const address = await serve({ exec: () => Promise.reject(new Error("no such file")) });
    const { channels, closed } = await webSocketClient(address, ALL_STREAMS, "v4.channel.k8s.io");
    await closed;
    expect(JSON.parse(channels[3])).toMatchObject({
      status: "Failure",
      message: expect.stringContaining("no such file"),
    });
  });

  test.each([
    ["/exec?command=a", "v4.channel.k8s.io", 400, "at least 1 of stdin"],
    ["/exec?output=1", "v4.channel.k8s.io", 400, "must specify a command"],
    [ALL_STREAMS, "v9.channel.k8s.io", 403, "must be one of v5.channel.k8s.io"],
    [ALL_STREAMS, "v4.channel.k8s.io", 501, "the site forbids it"],
  ])("%s with %s gets %i", async (path, protocol, status, message) => {
    const address = await serve({
      exec: () => Promise.reject(new ProviderError("unsupported", "the site forbids it")),
    });
    expect(await upgrade(address, path, protocol)).toEqual({ status, body: expect.stringContaining(message) });
  });

  test.each([
    ["goes away", (socket) => socket.destroy()],
    ["breaks the protocol", (socket) => socket.write(Buffer.alloc(16, 0xff))],
  ])("the session is closed when the client %s", async (_, misbehave) => {
    const session = fakeSession();
    const { socket } = await upgrade(await serve({ exec: async () => session }), ALL_STREAMS, "v4.channel.k8s.io");
    misbehave(socket);
    await eventually(() => expect(session.close).toHaveBeenCalled());
  });
});

describe.each(["SPDY", "WebSocket"])("back-pressure over %s", (transport) => {
  async function connect() {
    const session = fakeSession();
    const address = await serve({ exec: async () => session });
    if (transport === "WebSocket") {
      const { socket, send } = await webSocketClient(address, ALL_STREAMS, "v5.channel.k8s.io");
      return { session, socket, send: (data) => send(0, data), unsent: () => socket.bufferedAmount };
    }
    const { socket, open } = await upgrade(address, ALL_STREAMS, "v4.channel.k8s.io");
    const [stdin] = ["stdin", "stdout", "stderr", "error"].map((streamType) => open({ streamType }));
    return {
      session,
      socket,
      send: (data) => socket.write(dataFrame(stdin, data)),
      unsent: () => socket.writableLength,
    };
  }

  test("a client that does not read holds up the process", async () => {
    const { session, socket } = await connect();
    socket.pause();
    for (let count = 0; count < 64; count++) session.stdout.write(MEGABYTE);
    await sleep(300);
    expect(session.stdout.writableLength).toBeGreaterThan(16 * MEGABYTE.length);
  });

  test("a process that does not read holds up the client, and loses nothing", async () => {
    const { session, send, unsent } = await connect();
    for (let count = 0; count < 48; count++) send(MEGABYTE);
    await sleep(300);
    expect(unsent()).toBeGreaterThan(0);
    let received = 0;
    session.stdin.on("data", (chunk) => {
      received += chunk.length;
    });
    await eventually(() => expect(received).toBe(48 * MEGABYTE.length));
  });
});

describe("port-forward", () => {
  const echoOn80 = {
    connect: async (_, port) => (port === 80 ? new PassThrough() : Promise.reject(new Error("connection refused"))),
  };
  const pair = ({ open }, port, requestID) =>
    ["error", "data"].map((streamType) => open({ streamType, port, requestID }));

  test.each(["SPDY", "SPDY in a WebSocket"])("over %s, with a half-close and a refused port", async (transport) => {
    const address = await serve(echoOn80);
    const client =
      transport === "SPDY" ? await upgrade(address, "/portForward", "portforward.k8s.io") : spdyClient(tunnel(address));
    const [refusal] = pair(client, "81", "0");
    const [error, data] = pair(client, "80", "1");
    client.socket.write(dataFrame(data, Buffer.from("ping"), true));
    expect(await Promise.all([data, error, refusal].map(client.read))).toEqual([
      "ping",
      "",
      "error forwarding port 81 to pod: connection refused",
    ]);
  });

  test("over WebSocket channels", async () => {
    const { send, channels } = await webSocketClient(
      await serve(echoOn80),
      "/portForward?port=80,81",
      "v4.channel.k8s.io",
    );
    send(0, "ping");
    await eventually(() =>
      expect(channels).toEqual(["P\0ping", "P\0", "Q\0", expect.stringMatching(/^Q\0error forwarding/)]),
    );
  });

  test("a reset closes the pod's connection", async () => {
    const connection = new PassThrough();
    const client = await upgrade(
      await serve({ connect: async () => connection }),
      "/portForward",
      "portforward.k8s.io",
    );
    client.socket.write(controlFrame(CONTROL.reset, uint32(pair(client, "80", "0")[1]), uint32(5)));
    await eventually(() => expect(connection.destroyed).toBe(true));
  });

  test("a bad port, and streams past the limit, are refused", async () => {
    const client = await upgrade(await serve(echoOn80), "/portForward", "portforward.k8s.io");
    const bad = client.open({ streamType: "data", port: "65536" });
    const ids = Array.from({ length: MAX_STREAMS + 1 }, (_, id) =>
      client.open({ streamType: "data", port: "80", requestID: String(id) }),
    );
    const resets = () => client.frames.filter(({ type }) => type === "reset").map(({ streamId }) => streamId);
    await eventually(() => expect(resets()).toEqual([bad, ids.at(-1)]));
  });
});
