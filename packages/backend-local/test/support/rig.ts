import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { removeTree } from "@podferry/system/files";
import { eventually } from "@podferry/testkit";
import { expect } from "vitest";
import { createLocalRuntime } from "../../src/embedded.ts";

export const NEVER = new AbortController().signal;
setMaxListeners(0, NEVER);
export const IDLE = "while :; do sleep 0.1; done";

export function runtimeOptions(stateDir, options) {
  return { stateDir, trusted: true, sandboxDir: (uid) => join(stateDir, uid), ...options };
}

/** The pids of the processes whose command line or environment mentions `marker`. */
export function processesWith(marker, files = ["cmdline", "environ"]) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && files.some((file) => readFileSync(`/proc/${pid}/${file}`, "utf8").includes(marker));
    } catch {
      return false;
    }
  });
}

/** One pod on a runtime of its own, without the engine. */
export async function openRig({ onTestFinished }, { image = "unused", ...options }, podSpec = {}) {
  // Every path that the launchers get holds characters that they might split at.
  const stateDir = realpathSync(mkdtempSync(join(tmpdir(), "podferry a,b:'c'-")));
  const podUid = randomUUID();
  const sandbox = {
    ref: { podUid, attempt: 0 },
    pod: { metadata: { name: "pod", namespace: "default", uid: podUid }, spec: { containers: [], ...podSpec } },
    hostname: "the-pod",
    hostnames: ["the-pod"],
    dir: join(stateDir, podUid),
  };
  mkdirSync(sandbox.dir);
  const open = () => createLocalRuntime(runtimeOptions(stateDir, options));
  let runtime = await open();
  const pulled = image.includes(":") ? await runtime.images.pull(image, undefined, NEVER) : undefined;
  const { ip } = await runtime.prepareSandbox(sandbox);
  onTestFinished(async () => {
    await runtime.removePod(podUid);
    await runtime.close();
    await (runtime.emptyDirectory ?? removeTree)(stateDir);
  });
  let count = 0;
  const rig = {
    stateDir,
    sandbox,
    get runtime() {
      return runtime;
    },
    async reopen() {
      await runtime.close();
      runtime = await open();
    },
    spec(command, { env = {}, container, security, ...rest } = {}) {
      const name = `c${count++}`;
      return {
        ref: { podUid, container: name, attempt: 0 },
        sandbox: { ...sandbox, ip },
        container: { name, ...container },
        image: { name: image, id: pulled?.id },
        command: typeof command === "string" ? ["sh", "-c", command] : command,
        env: new Map(Object.entries({ ...env, POD_UID: podUid })),
        mounts: [],
        security: { groups: [], ...security },
        ...rest,
      };
    },
    async start(command, settings) {
      const spec = rig.spec(command, settings);
      const { outcome, message } = await runtime.start(spec);
      expect(outcome, message).toBe("started");
      return spec.ref;
    },
    /** Starts a container that idles once `setUp` has run. */
    async startIdle(setUp = ":", settings = {}) {
      const ref = await rig.start(`${setUp}; echo up; ${IDLE}`, settings);
      await rig.untilLogged(ref, "up");
      return ref;
    },
    wait: (ref) => runtime.wait(ref, NEVER),
    async chunks(ref, selection = {}) {
      const chunks = [];
      for await (const chunk of runtime.logs(ref, { follow: false, ...selection }, NEVER)) chunks.push(chunk);
      return chunks;
    },
    log: async (ref, selection) => Buffer.concat((await rig.chunks(ref, selection)).map(({ data }) => data)).toString(),
    untilLogged: (ref, wanted) => eventually(async () => expect(await rig.log(ref)).toContain(wanted)),
    async run(command, settings) {
      const ref = await rig.start(command, settings);
      const exit = await rig.wait(ref);
      return { ...exit, ref, log: await rig.log(ref) };
    },
    async exec(ref, command, input) {
      const argv = typeof command === "string" ? ["sh", "-c", command] : command;
      const session = await runtime.exec(ref, argv, { stdin: input !== undefined, tty: false });
      session.stdin.end(input);
      const [stdout, stderr, exitCode] = await Promise.all([
        text(session.stdout),
        text(session.stderr),
        session.exitCode,
      ]);
      return { stdout, stderr, exitCode };
    },
    volume(target, readOnly = false) {
      return { source: mkdtempSync(join(stateDir, "volume-")), target, readOnly };
    },
    untilNothingRuns: () => eventually(() => expect(processesWith(podUid)).toEqual([])),
  };
  return rig;
}

/** Gathers a stream, and returns a reader of what has come so far. */
export function gather(stream) {
  let seen = "";
  stream.on("data", (data) => {
    seen += data;
  });
  return () => seen;
}
