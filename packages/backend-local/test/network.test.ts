import { spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { createSocket } from "node:dgram";
import { on, once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { findOwnIp } from "@podferry/core/driver";
import { labAvailable, publicBusybox, startLab } from "@podferry/lab";
import { compileWithSanitizers } from "@podferry/launcher/compile";
import { eventually, shell } from "@podferry/testkit";
import { freePort } from "@podferry/testkit/listening";
import { defaultedPod, TestProvider } from "@podferry/testkit/test-provider";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { runtimeOptionsOf } from "../src/config.ts";
import { localBackend } from "../src/index.ts";
import { createLocalRuntime } from "../src/runtime.ts";

const MACHINE = findOwnIp();
const web = (word, port = 80) => `mkdir w; echo ${word} >w/index.html; exec httpd -f -p ${port} -h w`;
const request = (socket) => text(socket.end("GET / HTTP/1.0\r\n\r\n"));

/** The backend, with a holder that any finding of the sanitizers ends. */
let sanitized;
const backend = {
  ...localBackend,
  async open(config, context) {
    return context.createProvider(
      await createLocalRuntime({ ...runtimeOptionsOf(config, context), launcherFile: () => sanitized }),
    );
  },
};

async function open({ onTestFinished }, config = {}) {
  const settings = { images: publicBusybox(await startLab("images")) };
  const rig = await TestProvider.open(backend, config, { settings });
  onTestFinished(() => rig.close());
  const start = async (spec, more) => (await rig.running(await rig.create(spec, more))).uid;
  return { rig, start, sh: (uid, script) => rig.exec(uid, ["sh", "-c", script]) };
}

async function serve({ onTestFinished }, host, onSocket) {
  const server = createServer({ allowHalfOpen: true }, (socket) => onSocket(socket.on("error", () => {})));
  await once(server.listen(0, host), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

describe.runIf(labAvailable("a pod's own network", "images")).concurrent("a pod's own network", () => {
  beforeAll(async () => {
    sanitized = join(mkdtempSync(join(tmpdir(), "podferry-holder-")), "launcher");
    await compileWithSanitizers(sanitized);
    return () => rmSync(dirname(sanitized), { recursive: true });
  });

  test("no command or packet of a router's ends the holder", async (context) => {
    const { rig, start } = await open(context);
    const uid = await start(web("alive"));
    const stdio = ["pipe", "ignore", "ignore", "ipc", "pipe"];
    const line = spawn(sanitized, ["--attach", `${rig.stateDir}/pods/${uid}/sandbox`, "network.sock"], { stdio });
    // Neither verb dials anything. Most packets have their true length, and so get past the first check.
    const packet = fc
      .uint8Array({ minLength: 4, maxLength: 130, size: "max" })
      .map((bytes) => Buffer.from(bytes).fill(0, 2, 3).fill(bytes.length, 3, 4));
    const command = fc.tuple(
      fc.constantFrom("!1 refuse ", "!1 accept ", "!1 refuse 4", "!", ""),
      packet.map((bytes) => bytes.toString("hex")),
    );
    for (const parts of fc.sample(command, { seed: 1, numRuns: 200 })) line.send(parts.join(""));
    for (const bytes of fc.sample(packet, { seed: 1, numRuns: 200 }))
      line.stdio[4]
        .on("error", () => {})
        .setMaxListeners(0)
        .write(bytes);
    line.send("!2 accept none");
    for await (const [{ id }] of on(line, "message")) if (id === 2) break;
    line.stdin.end();
    line.disconnect();
    await eventually(async () => expect(await request(await rig.provider.connect(uid, 80))).toContain("alive"));
    expect(rig.report(uid).status.phase).toBe("Running");
  });

  test("two pods listen on one port, and each answers for itself", async (context) => {
    const { rig, start } = await open(context);
    const spec = (word) => ({ containers: [shell("app", web(word), { ports: [{ containerPort: 80 }] })] });
    for (const [word, uid] of [
      ["one", await start(spec("one"))],
      ["two", await start(spec("two"))],
    ])
      await eventually(async () => expect(await request(await rig.provider.connect(uid, 80))).toContain(word));
  });

  test("reaches what its machine does, but not the machine's loopback", async (context) => {
    const { start, sh } = await open(context);
    const outside = await serve(context, MACHINE, (socket) => socket.end("site"));
    const loopback = await serve(context, "127.0.0.1", (socket) => socket.end("secret"));
    const uid = await start("sleep 600");
    expect((await sh(uid, `nc ${MACHINE} ${outside}`)).stdout).toBe("site");
    for (const address of ["127.0.0.1", "0.0.0.0", "169.254.1.1", "169.254.1.2", MACHINE])
      expect(await sh(uid, `nc ${address} ${loopback}`), address).toMatchObject({
        stdout: "",
        stderr: expect.stringContaining("refused"),
      });
  });

  test("carries many connections and much data whole, each direction to its own end", async (context) => {
    const { start, sh } = await open(context);
    const bytes = randomBytes(20 << 20);
    const md5 = (data) => createHash("md5").update(data).digest("hex");
    const source = await serve(context, MACHINE, (socket) => socket.end(bytes).resume());
    const digest = await serve(context, MACHINE, (socket) => {
      const hash = createHash("md5");
      socket.on("data", (data) => hash.update(data)).on("end", () => socket.end(`${hash.digest("hex")}\n`));
    });
    const uid = await start("sleep 600");
    const script = `nc ${MACHINE} ${source} >f; nc ${MACHINE} ${digest} <f; for i in $(seq 100); do echo x | nc ${MACHINE} ${digest} & done; wait`;
    expect((await sh(uid, script)).stdout).toBe(`${md5(bytes)}\n${`${md5("x\n")}\n`.repeat(100)}`);
  });

  test("a reset is a reset, and what a pod sends last arrives", async (context) => {
    const { rig, start, sh } = await open(context);
    const cut = await serve(context, MACHINE, (socket) =>
      socket.once("data", () =>
        socket.write("HTTP/1.0 200 OK\r\n\r\nhalf", () => setTimeout(() => socket.resetAndDestroy(), 100)),
      ),
    );
    expect((await sh(await start("sleep 600"), `wget -qO- http://${MACHINE}:${cut}`)).stderr).toContain("reset");
    let received;
    const sink = await serve(context, MACHINE, (socket) => buffer(socket).then(({ length }) => (received = length)));
    await rig.ended(await rig.create(`nc ${MACHINE} ${sink} -e head -c 4000000 /dev/zero`));
    await eventually(() => expect(received).toBe(4_000_000));
  });

  test("UDP goes out and comes back", async (context) => {
    const { start, sh } = await open(context);
    const server = createSocket("udp4").bind(0, MACHINE);
    context.onTestFinished(() => void server.close());
    await once(server, "listening");
    // A TFTP server with one short file.
    server.on(
      "message",
      (data, { port, address }) => data[1] === 1 && server.send("\0\x03\0\x01by UDP", port, address),
    );
    expect((await sh(await start("sleep 600"), `tftp -g -r f -l - ${MACHINE} ${server.address().port}`)).stdout).toBe(
      "by UDP",
    );
  });

  test("host ports and the way out work while podferry is away, and probes after it is back", async (context) => {
    const { rig, start } = await open(context, {
      launcher: "bubblewrap",
      hostDirectories: [dirname(process.execPath)],
    });
    const [port, udpPort] = [await freePort(), await freePort()];
    let calls = 0;
    const outside = await serve(context, MACHINE, (socket) => socket.end(String(calls++)));
    const ports = [
      { containerPort: 80, hostPort: port },
      { containerPort: 53, hostPort: udpPort, protocol: "UDP" },
    ];
    const program = `http.createServer((_, reply) => reply.end("up")).listen(80);
      const udp = dgram.createSocket("udp4").on("message", (data, from) => udp.send("got " + data, from.port, from.address));
      udp.bind(53);
      setInterval(() => net.connect(${outside}, "${MACHINE}").on("error", () => {}).resume(), 200);`;
    const uid = await start({
      containers: [{ name: "app", image: "none", command: [process.execPath, "-e", program], ports }],
    });
    await rig.provider.close();
    await eventually(async () => expect(await request(connect(port, "127.0.0.1"))).toContain("up"));
    const client = createSocket("udp4");
    client.send("this", udpPort, "127.0.0.1");
    expect(String((await once(client, "message"))[0])).toBe("got this");
    client.close();
    const before = calls;
    await eventually(() => expect(calls).toBeGreaterThan(before));
    await rig.open();
    expect(await request(await rig.provider.connect(uid, 80))).toContain("up");
  });

  test("egress rules hold from the start, and follow an update", async (context) => {
    const { rig, sh } = await open(context);
    const [allowed, denied] = await Promise.all(
      [1, 2].map(() => serve(context, MACHINE, (socket) => socket.end("yes"))),
    );
    const only = (port) => ({
      egress: [{ cidr: `${MACHINE}/32`, ports: [{ protocol: "TCP", first: port, last: port }] }],
    });
    const pod = defaultedPod("sleep 600");
    const { uid } = pod.metadata;
    const answers = async () => (await sh(uid, `nc ${MACHINE} ${allowed}; echo -n ,; nc ${MACHINE} ${denied}`)).stdout;
    await rig.provider.create({ pod, network: only(allowed) });
    await rig.running(uid);
    expect(await answers()).toBe("yes,");
    await rig.provider.update({ pod, network: only(denied) });
    expect(await answers()).toBe(",yes");
  });

  test("a pod whose holder is killed gets a new sandbox", async (context) => {
    const { rig, start } = await open(context);
    const uid = await start({
      restartPolicy: "Always",
      terminationGracePeriodSeconds: 1,
      containers: [shell("app", web("again"))],
    });
    process.kill(JSON.parse(readFileSync(`${rig.stateDir}/pods/${uid}/sandbox/network`, "utf8")).pid, "SIGKILL");
    await rig.when(uid, ({ status }) => status.containerStatuses[0].restartCount === 1);
    await eventually(async () => expect(await request(await rig.provider.connect(uid, 80))).toContain("again"));
  });

  test("without one, a port-forward gets the pod's own socket or none, and a policy is not taken lightly", async (context) => {
    const { rig, start } = await open(context, { launcher: "plain" });
    const strangers = await serve(context, "127.0.0.1", (socket) => socket.end("another team's page"));
    const port = await freePort();
    const uid = await start(`exec ${process.execPath} -e 'http.createServer((_, r) => r.end("mine")).listen(${port})'`);
    await eventually(async () => expect(await request(await rig.provider.connect(uid, port))).toContain("mine"));
    await expect(rig.provider.connect(uid, strangers)).rejects.toMatchObject({ code: "ECONNREFUSED" });
    const limited = await rig.create("true", { network: { egress: [] } });
    await eventually(() =>
      expect(
        rig
          .events(limited)
          .map(({ message }) => message)
          .join(),
      ).toContain("cannot be enforced"),
    );
  });
});
