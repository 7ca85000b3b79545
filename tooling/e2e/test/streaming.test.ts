import { spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { labAvailable, startLab } from "@podferry/lab";
import { shell, waitUntil } from "@podferry/testkit";
import { IS_FULL_MATRIX } from "@podferry/testkit/matrix";
import { runProgram } from "@podferry/testkit/run-program";
import { startNode } from "@podferry/testkit/test-node";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { WebSocket } from "ws";

const BACKENDS = {
  local: async () => ({ type: "local", launcher: "bubblewrap" }),
  docker: async () => ({ type: "docker", host: (await startLab("docker"))("DOCKER_HOST") }),
};

// Either way the API server speaks SPDY to the node, but only with the second are kubectl's own frames passed through.
const KUBECTL_MODES = {
  WebSocket: {},
  SPDY: { KUBECTL_REMOTE_COMMAND_WEBSOCKETS: "false", KUBECTL_PORT_FORWARD_WEBSOCKETS: "false" },
};

const UNTIL_STOPPED = "trap 'exit 0' TERM; sleep 900 & wait";
const digest = (data) => createHash("sha256").update(data).digest("hex");

function background(file, args, env, onTestFinished) {
  const child = spawn(file, args, { env: { ...process.env, ...env } });
  const program = { child, output: "", exited: once(child, "close").then(([code]) => code) };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      program.output += chunk;
    });
  }
  program.prints = (pattern) =>
    waitUntil(String(pattern), () => program.output.match(pattern) ?? Promise.reject(program.output));
  onTestFinished(() => void child.kill());
  return program;
}

describe.runIf(labAvailable("streaming", "cluster", "docker")).each(Object.keys(BACKENDS))(
  "streaming on %s",
  (name) => {
    const isTried = ([mode]) => IS_FULL_MATRIX || (mode === "SPDY") === (name === "local");
    // A local pod shares this machine's ports. These lie below the range that the kernel hands out.
    const echoPort = 26_000 + (process.pid % 3000) * 2;
    let node;
    beforeAll(async () => {
      node = await startNode({ config: { backend: await BACKENDS[name]() } });
      const script = `busybox nc -ll -p ${echoPort} -e cat & ${UNTIL_STOPPED}`;
      const readinessProbe = { tcpSocket: { port: echoPort }, periodSeconds: 5, timeoutSeconds: 20 };
      await node.createPod("target", {
        containers: [shell("main", script, { readinessProbe, volumeMounts: [{ name: "data", mountPath: "/data" }] })],
        volumes: [{ name: "data", emptyDir: {} }],
      });
      await node.waitForPod("target", "Ready");
    });
    afterAll(() => node?.cleanUp());

    describe.concurrent.each(Object.entries(KUBECTL_MODES).filter(isTried))("kubectl over %s", (mode, env) => {
      const kubectlArgs = (...args) => [
        "--kubeconfig",
        node.cluster.kubeconfig,
        "--namespace",
        node.namespace,
        ...args,
      ];

      /** kubectl in a terminal of 80 by 24. */
      async function inTerminal(args, onTestFinished) {
        const words = [node.cluster.kubectlPath, ...kubectlArgs(...args)].map((word) => `'${word}'`);
        const line = `tty; stty cols 80 rows 24; exec ${words.join(" ")}`;
        const program = background("script", ["-qefc", line, "/dev/null"], env, onTestFinished);
        const [device] = await program.prints(/\/dev\/pts\/\d+/);
        const type = (keys) => program.child.stdin.write(keys);
        return Object.assign(program, {
          type,
          resize: () => runProgram("stty", ["-F", device, "cols", "97", "rows", "31"]),
        });
      }

      const untilSize = (size) => `until [ "$(stty size 2>&1)" = "${size}" ]; do sleep 0.1; done`;
      const SIZED_DIALOGUE = `${untilSize("24 80")}; echo first; ${untilSize("31 97")}; echo second; read word; echo "got $word"`;

      async function converse(terminal) {
        await terminal.prints(/^first/m);
        await terminal.resize();
        await terminal.prints(/^second/m);
        terminal.type("hello\r");
        await terminal.prints(/got hello/);
      }

      test("exec carries stdin, both outputs and the exit code", async () => {
        const input = randomBytes(2.5e6).toString("hex");
        const args = ["exec", "-i", "target", "--", "sh", "-c", 'cat; echo "$0" >&2; exit 7', "a b&c=$d"];
        const { code, stdout, stderr } = await node.tryKubectl(args, { env, input });
        expect([code, digest(stdout), stderr]).toEqual([
          7,
          digest(input),
          "a b&c=$d\ncommand terminated with exit code 7\n",
        ]);
      });

      test("exec ends when its command does, however much input is left", async () => {
        const args = ["exec", "-i", "target", "--", "head", "-c", "3"];
        expect(await node.kubectl(args, { env, input: "x".repeat(5e6) })).toBe("xxx");
      });

      test("exec says why a command did not start", async () => {
        const { code, stderr } = await node.tryKubectl(["exec", "target", "--", "missing-command"], { env });
        expect([code > 0, stderr]).toEqual([true, expect.stringContaining("missing-command")]);
      });

      test("exec in a terminal follows its size", async ({ onTestFinished }) => {
        const args = ["exec", "-it", "target", "--", "sh", "-c", `${SIZED_DIALOGUE}; exit 5`];
        const terminal = await inTerminal(args, onTestFinished);
        await converse(terminal);
        expect(await terminal.exited).toBe(5);
      });

      test("an exec ends when kubectl is killed", async ({ onTestFinished }) => {
        const args = kubectlArgs("exec", "target", "--", "sh", "-c", "echo pid $$; exec sleep 800");
        const kubectl = background(node.cluster.kubectlPath, args, env, onTestFinished);
        const [, pid] = await kubectl.prints(/pid (\d+)\n/);
        kubectl.child.kill("SIGKILL");
        const gone = `for i in $(seq 600); do grep -q 800 /proc/${pid}/cmdline || exec echo gone; sleep 0.2; done`;
        expect(await node.kubectl(["exec", "target", "--", "sh", "-c", gone], { env })).toBe("gone\n");
      });

      test("attach feeds stdin to its end", async () => {
        const pod = `piped-${mode.toLowerCase()}`;
        await node.createPod(pod, {
          containers: [shell("main", "wc -c; echo err >&2", { stdin: true, stdinOnce: true })],
        });
        await node.waitForPod(pod, "Running");
        const result = await node.tryKubectl(["attach", "-iq", pod], { env, input: "12345" });
        expect(result).toEqual({ code: 0, stdout: "5\n", stderr: "err\n" });
        await node.waitForPod(pod, "Succeeded");
      });

      test("without stdinOnce, the end of input ends the attach and not the container's input", async () => {
        const pod = `open-${mode.toLowerCase()}`;
        await node.createPod(pod, { containers: [shell("main", "head -n 2", { stdin: true })] });
        await node.waitForPod(pod, "Running");
        for (const input of ["a\n", "b\n"]) await node.kubectl(["attach", "-iq", pod], { env, input });
        await node.waitForPod(pod, "Succeeded");
        expect(await node.logs(pod)).toBe("a\nb\n");
      });

      test("attach in a terminal follows its size", async ({ onTestFinished }) => {
        const pod = `terminal-${mode.toLowerCase()}`;
        await node.createPod(pod, { containers: [shell("main", SIZED_DIALOGUE, { stdin: true, tty: true })] });
        await node.waitForPod(pod, "Running");
        const terminal = await inTerminal(["attach", "-itq", pod], onTestFinished);
        await converse(terminal);
        expect(await terminal.exited).toBe(0);
      });

      test("cp copies a directory in and out", async () => {
        const [data, source, copy] = [randomBytes(3e6), join(node.dir, mode), join(node.dir, `${mode}-copy`)];
        await mkdir(source);
        await writeFile(join(source, "a file"), data);
        await node.kubectl(["cp", source, `target:/data/${mode}`], { env });
        await node.kubectl(["cp", `target:/data/${mode}`, copy], { env });
        expect(digest(await readFile(join(copy, "a file")))).toBe(digest(data));
      });

      test("port-forward carries connections side by side, and reports a closed port", async ({ onTestFinished }) => {
        const args = kubectlArgs(
          "port-forward",
          "--address",
          "127.0.0.1",
          "target",
          `:${echoPort}`,
          `:${echoPort + 1}`,
        );
        const kubectl = background(node.cluster.kubectlPath, args, env, onTestFinished);
        const dial = async (port) => connect(Number((await kubectl.prints(`:(\\d+) -> ${port}\n`))[1]), "127.0.0.1");
        const payloads = [randomBytes(3e6), randomBytes(10), randomBytes(1e6)];
        const echoes = await Promise.all(payloads.map(async (data) => buffer((await dial(echoPort)).end(data))));
        expect(echoes.map(digest)).toEqual(payloads.map(digest));
        (await dial(echoPort + 1)).on("error", () => {}).resume();
        await kubectl.prints(/error forwarding port \d+ to pod: .*refused/i);
      });
    });

    describe.concurrent("other clients", () => {
      /** With v4, the API server passes the WebSocket on to the node. */
      function channelClient(path) {
        const url = node.cluster.server.replace("https", "wss") + node.path(`pods/target/${path}`);
        const socket = new WebSocket(url, ["v4.channel.k8s.io"], node.cluster.tls);
        const channels = [];
        socket.on("message", (message) => {
          channels[message[0]] = (channels[message[0]] ?? "") + message.toString("latin1", 1);
        });
        return { socket, channels };
      }

      test("exec over a WebSocket", async () => {
        const command = ["sh", "-c", 'read word; echo "$word"; echo err >&2; exit 4'].map((word) => ["command", word]);
        const { socket, channels } = channelClient(`exec?stdin=1&stdout=1&stderr=1&${new URLSearchParams(command)}`);
        await once(socket, "open");
        socket.send(Buffer.from("\0hello\n"));
        await once(socket, "close");
        expect(channels.slice(1, 3)).toEqual(["hello\n", "err\n"]);
        expect(JSON.parse(channels[3]).details.causes).toEqual([{ reason: "ExitCode", message: "4" }]);
      });

      test("port-forward over a WebSocket", async () => {
        const { socket, channels } = channelClient(`portforward?ports=${echoPort}`);
        await once(socket, "open");
        socket.send(Buffer.from("\0hello"));
        await waitUntil("the echo", () => channels[0]?.length === 7);
        socket.close();
        expect(channels[0]).toBe(`${String.fromCharCode(echoPort & 0xff, echoPort >> 8)}hello`);
      });

      test("a workflow engine stops a sidecar with `exec kill 1`", async () => {
        await node.createPod("step", {
          containers: [
            shell("main", "true"),
            shell("sidecar", "trap 'echo stopped; exit 0' TERM; echo up; sleep 900 & wait"),
          ],
        });
        await waitUntil("the sidecar", async () => (await node.logs("step", { container: "sidecar" })) === "up\n");
        // The container may end, and take the exec with it, before that has exited.
        await node.tryKubectl(["exec", "step", "-c", "sidecar", "--", "sh", "-c", "kill 1"]);
        await node.waitForPod("step", "Succeeded");
        expect(await node.logs("step", { container: "sidecar" })).toBe("up\nstopped\n");
      });
    });
  },
);
