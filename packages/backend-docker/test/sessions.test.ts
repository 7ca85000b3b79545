import { randomBytes } from "node:crypto";
import { cpus, totalmem } from "node:os";
import { buffer, text } from "node:stream/consumers";
import { labAvailable, startLab } from "@podferry/lab";
import { eventually } from "@podferry/testkit";
import { inFullMatrix } from "@podferry/testkit/matrix";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createPod, dockerCommand, openNode, sh, UNTIL_STOPPED } from "./harness.ts";

const collect = (stream) => {
  let seen = "";
  stream.on("data", (chunk) => {
    seen += chunk;
  });
  return () => seen;
};

describe.runIf(labAvailable("reaching into Docker pods", "docker")).concurrent("reaching into Docker pods", () => {
  let host, node, pod;
  beforeAll(async () => {
    host = (await startLab("docker"))("DOCKER_HOST");
    node = await openNode({ host, logs: { maxFileBytes: 65_536, maxFiles: 3 } });
    const servers = "httpd -p 8080; nc -ll -p 7 -e cat & nc -l -p 13 -e echo once & nc -ll -p 9 -e sleep 500 &";
    const listening = "until [ $(netstat -ltn | grep -c LISTEN) = 4 ]; do sleep 0.1; done; echo up";
    const readinessProbe = { tcpSocket: { port: 8080 }, periodSeconds: 2, timeoutSeconds: 20 };
    pod = await createPod(node, { containers: [sh(`${servers} ${listening}; ${UNTIL_STOPPED}`, { readinessProbe })] });
    await pod.prints("up");
  });
  afterAll(() => node?.close());

  const exec = (script, options) =>
    node.provider.exec(pod.target(), ["sh", "-c", script], { stdin: true, tty: false, ...options });

  test("exec carries megabytes both ways, and the exit code", async () => {
    const data = randomBytes(5e6);
    const session = await exec("cat; echo done >&2; exit 7");
    session.stdin.end(data);
    const [output, ...rest] = await Promise.all([buffer(session.stdout), text(session.stderr), session.exitCode]);
    expect([output.equals(data), ...rest]).toEqual([true, "done\n", 7]);
  });

  test("exec has a terminal that can be resized, and that gets Docker's detach keys", async () => {
    const session = await exec(
      `until [ "$(stty size 2>&1)" = "31 97" ]; do sleep 0.1; done; stty raw; echo sized; head -c2 | od -An -tx1`,
      { tty: true },
    );
    const output = collect(session.stdout);
    session.resize({ columns: 97, rows: 31 });
    await eventually(() => expect(output()).toContain("sized"));
    session.stdin.write("\x10\x11");
    await eventually(() => expect(output()).toContain("10 11"));
    expect(await session.exitCode).toBe(0);
  });

  test("exec of a missing command is rejected", async () => {
    await expect(node.provider.exec(pod.target(), ["missing"], { stdin: false, tty: false })).rejects.toThrow(
      "executable file not found",
    );
  });

  test("hanging up kills an exec", async () => {
    const session = await exec("exec sleep 432");
    session.close();
    expect(await session.exitCode).toBe(137);
    expect(await pod.exec("ps")).not.toContain("sleep 432");
  });

  test("attach feeds a container's input, up to its end", async () => {
    const reader = await createPod(node, {
      containers: [sh("echo up; wc -c; exit 3", { stdin: true, stdinOnce: true })],
    });
    await reader.prints("up");
    const session = await node.provider.attach(reader.target(), { stdin: true, tty: false });
    session.stdin.end("12345");
    expect(await Promise.all([text(session.stdout), text(session.stderr), session.exitCode])).toEqual(["5\n", "", 3]);
  });

  test("connect carries megabytes, and closes each direction separately", async () => {
    const data = randomBytes(3e6);
    const socket = await node.provider.connect(pod.uid, 7);
    expect((await buffer(socket.end(data))).equals(data)).toBe(true);
  });

  test("connect makes one connection only, and reports a closed port", async () => {
    expect(await text(await node.provider.connect(pod.uid, 13))).toBe("once\n");
    await expect(node.provider.connect(pod.uid, 14)).rejects.toThrow(/refused/i);
  });

  test("a relay that its server holds open is ended on hanging up", async () => {
    const docker = dockerCommand(host);
    const sandbox = await docker("ps", "-q", "--filter", `name=POD_0_${pod.uid}`);
    const socket = await node.provider.connect(pod.uid, 9);
    expect(await docker("exec", sandbox, "ps")).toMatch(/nc \S+ 9$/m);
    socket.destroy();
    await eventually(async () => expect(await docker("exec", sandbox, "ps")).not.toMatch(/nc \S+ 9$/m));
  });

  test("a TCP probe reaches the pod's address", () => pod.reaches({ containerStatuses: [{ ready: true }] }));

  test("usage and capacity are real", async () => {
    const [usage] = (await node.provider.stats()).find(({ uid }) => uid === pod.uid).containers;
    expect(usage.cpuNanoseconds).toBeGreaterThan(1e6);
    expect(usage.memoryBytes).toBeGreaterThan(1e4);
    expect(await node.provider.capacity()).toEqual({ cpu: String(cpus().length), memory: String(totalmem()) });
  });

  test.each([false, ...inFullMatrix(true)])(
    "logs keep long and unfinished lines, and take every option (TTY: %s)",
    async (tty) => {
      const script = String.raw`stty -onlcr 2>/dev/null; printf 'a\377\n'; head -c 40000 /dev/zero | tr '\0' x; echo; sleep 1; printf 'b\nc'`;
      const writer = await createPod(node, { containers: [sh(script, { tty }), sh(UNTIL_STOPPED, { name: "other" })] });
      await writer.reaches({ containerStatuses: [{ state: { terminated: {} } }, {}] });
      const all = (await writer.bytes()).toString(tty ? "utf8" : "latin1");
      expect(all.replace("x".repeat(40_000), "long")).toBe(`a${tty ? "\ufffd" : "\xff"}\nlong\nb\nc`);
      expect(await writer.logs({ tailLines: 2 })).toBe("b\nc");
      expect(await writer.logs({ tailLines: 0 })).toBe("");
      expect(await writer.logs({ limitBytes: 1, follow: true })).toBe("a");
      const stamps = (await writer.logs({ timestamps: true }))
        .split("\n")
        .map((line) => Date.parse(line.split(" ")[0]));
      expect(stamps).toHaveLength(4);
      expect(await writer.logs({ sinceMs: stamps[2] })).toBe("b\nc");
    },
  );

  test("rotation drops the oldest lines, while a follower gets each line once", async () => {
    // The writer stays at most two batches ahead, which is less than the files hold, however slow the follower is.
    const script = "echo up; for i in $(seq 0 19); do read go; seq $((i*1000+1)) $((i*1000+500)); done";
    const writer = await (await createPod(node, { containers: [sh(script, { stdin: true })] })).prints("up");
    const input = await node.provider.attach(writer.target(), { stdin: true, tty: false });
    for (const output of [input.stdout, input.stderr]) output.resume();
    const chunks = [];
    let released = 0;
    for await (const chunk of await node.provider.logs(
      { ...writer.target(), follow: true },
      new AbortController().signal,
    )) {
      chunks.push(chunk);
      const batchesSeen = Math.floor((Buffer.concat(chunks).toString().split("\n").length - 2) / 500);
      for (; released < Math.min(batchesSeen + 2, 20); released++) input.stdin.write("\n");
    }
    const followed = Buffer.concat(chunks).toString();
    const kept = await writer.logs();
    expect(followed.trim().split("\n")).toHaveLength(10_001);
    expect(followed.endsWith(kept) && kept.endsWith("19500\n")).toBe(true);
    expect(kept.length).toBeLessThan(followed.length * 0.75);
  });
});
