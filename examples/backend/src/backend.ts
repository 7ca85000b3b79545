// A whole backend: it runs containers as plain processes. Order, restarts, probes and status come from podferry.
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { connect } from "node:net";
import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Backend, BackendContext, ContainerRuntime, Exit, InstanceRef, StartResult } from "podferry/backend";
import type { Launch, Line, Start } from "./supervisor.ts";

const SUPERVISOR = fileURLToPath(new URL("supervisor.js", import.meta.url));
const POLL_MS = 50;

function read<Value>(file: string): Value | undefined {
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : undefined;
}

/** Whether the process exists. */
function send(pid: number | undefined, signal: NodeJS.Signals | 0): boolean {
  try {
    return pid !== undefined && process.kill(pid, signal);
  } catch {
    return false;
  }
}

function createRuntime({ sandboxDir }: BackendContext): ContainerRuntime {
  const dirOf = (ref: InstanceRef): string => `${sandboxDir(ref.podUid)}/${ref.container}.${ref.attempt}`;
  const launchFile = (ref: InstanceRef): string => `${sandboxDir(ref.podUid)}/launches/${ref.container}`;
  const remove = (path: string): Promise<void> => fs.promises.rm(path, { recursive: true, force: true });

  function exitOf(dir: string): Exit | undefined {
    const isSupervised = send(read<Start>(`${dir}/start`)?.supervisorPid, 0);
    return read<Exit>(`${dir}/exit`) ?? (isSupervised ? undefined : { outcome: "lost" });
  }

  function signalIn(dir: string, signal: NodeJS.Signals): void {
    if (exitOf(dir) === undefined) send(read<Start>(`${dir}/start`)?.pid, signal);
  }

  async function untilStarted(ref: InstanceRef): Promise<StartResult> {
    for (let waitedMs = 0; waitedMs < 30_000; waitedMs += POLL_MS) {
      const start = read<Start>(`${dirOf(ref)}/start`);
      if (start !== undefined) return start.result;
      await sleep(POLL_MS);
    }
    // A rejection means "could not ask": podferry changes no status, and asks again.
    throw new Error("the supervisor has not reported");
  }

  return {
    // A pod that needs anything not listed here is refused or warned about, by field.
    capabilities: { supports: ["liveLogs", "portForward"], podIp: "host" },
    prepareSandbox: async () => ({ outcome: "ready", ip: "127.0.0.1" }),
    // The launch files hold the environment, and so the pod's secrets.
    stopSandbox: ({ podUid }) => remove(`${sandboxDir(podUid)}/launches`),
    async start({ ref, sandbox, container, command = [], args = [], env }) {
      const argv = [...command, ...args];
      if (argv.length === 0) return { outcome: "not-created", message: "images are not used, so give a command" };
      const defaults = { PATH: "/usr/local/bin:/usr/bin:/bin", HOME: "/", HOSTNAME: sandbox.hostname };
      const launch: Launch = {
        argv,
        env: { ...defaults, ...Object.fromEntries(env) },
        cwd: container.workingDir ?? "/",
      };
      fs.mkdirSync(`${sandbox.dir}/launches`, { recursive: true, mode: 0o700 });
      fs.writeFileSync(launchFile(ref), JSON.stringify(launch));
      const supervisor = spawn(process.execPath, [SUPERVISOR, dirOf(ref), launchFile(ref)], {
        detached: true,
        stdio: "ignore",
      });
      supervisor.unref();
      await once(supervisor, "spawn");
      return untilStarted(ref);
    },
    recover: async (ref) => (fs.existsSync(dirOf(ref)) ? untilStarted(ref) : undefined),
    async wait(ref, signal) {
      for (; ; await sleep(POLL_MS, undefined, { signal })) {
        const exit = exitOf(dirOf(ref));
        if (exit !== undefined) return exit;
      }
    },
    signal: async (ref, signal) => signalIn(dirOf(ref), signal === "kill" ? "SIGKILL" : "SIGTERM"),
    async *logs(ref, { follow, tailLines = Number.POSITIVE_INFINITY }, signal) {
      for (let next: number | undefined; !signal.aborted; await sleep(POLL_MS)) {
        const isLastRead = !follow || exitOf(dirOf(ref)) !== undefined;
        const lines = fs
          .readFileSync(`${dirOf(ref)}/log`, "utf8")
          .split("\n")
          .slice(0, -1);
        for (const line of lines.slice(next ?? Math.max(0, lines.length - tailLines))) {
          const { atMs, latin1 }: Line = JSON.parse(line);
          yield { atMs, data: Buffer.from(latin1, "latin1") };
        }
        next = lines.length;
        if (isLastRead) return;
      }
    },
    async exec(ref, [program = "", ...args]) {
      const { env, cwd } = read<Launch>(launchFile(ref)) ?? { env: {} };
      const child = spawn(program, args, { env, cwd });
      await once(child, "spawn");
      const exitCode = once(child, "exit").then(
        ([code, signal]) => code ?? 128 + constants.signals[signal as NodeJS.Signals],
      );
      const { stdin, stdout, stderr } = child;
      return { stdin, stdout, stderr, exitCode, resize: () => {}, close: () => child.kill("SIGKILL") };
    },
    async connect(_sandbox, host, port) {
      const socket = connect({ host, port, allowHalfOpen: true });
      await once(socket, "connect");
      return socket;
    },
    removeInstance: (ref) => remove(dirOf(ref)),
    async removePod(podUid) {
      const dir = sandboxDir(podUid);
      for (const name of fs.existsSync(dir) ? fs.readdirSync(dir) : []) signalIn(`${dir}/${name}`, "SIGKILL");
    },
  };
}

const backend: Backend = {
  apiVersion: 1,
  name: "template",
  async open(_config, context) {
    if (context.servesOthers && !context.settings.security.trustPods) {
      throw new Error("this backend isolates nothing, so it serves other people's pods only with security.trustPods");
    }
    return context.createProvider(createRuntime(context));
  },
};

export default backend;
