import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { localBackend } from "@podferry/backend-local";
import { CHECKS, Trial } from "@podferry/conformance/internal";
import { canRun } from "@podferry/lab";
import { describe, expect, test } from "vitest";

const exitedWith = (exitCode) => ({ outcome: "exited", exitCode, finishedAtMs: Date.now() });

/** Each fault replaces parts of the local runtime, or of the provider on it. */
const FAULTS = [
  {
    fault: "loses an exit code",
    check: "failure-first",
    complaint: /Succeeded[\s\S]*Failed/,
    runtime: (real) => ({ wait: (ref, signal) => real.wait(ref, signal).then(() => exitedWith(0)) }),
  },
  {
    fault: "starts each container twice",
    check: "create-again",
    complaint: /runs[\s\S]*'2'/,
    runtime: (real) => ({
      async start(spec) {
        const twin = { ...spec.ref, container: `${spec.ref.container}-twin` };
        await real.start({ ...spec, ref: twin });
        await real.wait(twin, new AbortController().signal);
        return real.start(spec);
      },
    }),
  },
  {
    fault: "leaks a process on delete",
    check: "recovery",
    complaint: /left behind after delete and forget: process \d+/,
    runtime(real) {
      const stopped = new Map();
      return {
        wait: (ref, signal) =>
          Promise.race([real.wait(ref, signal), new Promise((end) => stopped.set(JSON.stringify(ref), end))]),
        signal: async (ref) => stopped.get(JSON.stringify(ref))?.(exitedWith(0)),
        removePod: async () => {},
      };
    },
  },
  {
    fault: "lets init containers race",
    check: "init-order",
    complaint: /logs of:left/,
    runtime: (real) => ({
      wait: async (ref, signal) => (ref.container === "z-first" ? exitedWith(0) : real.wait(ref, signal)),
      // Holding the first back makes the race come out the same way every time.
      start: (spec) => real.start(spec.ref.container === "z-first" ? { ...spec, command: ["sleep", "900"] } : spec),
    }),
  },
  {
    fault: "keeps a secret",
    check: "secrets-removed",
    complaint: /filesWithTheSecret[\s\S]*last-environment/,
    runtime: (real, { stateDir }) => ({
      async start(spec) {
        await writeFile(join(stateDir, "last-environment"), JSON.stringify([...spec.env]));
        return real.start(spec);
      },
    }),
  },
  {
    fault: "keeps no tombstone",
    check: "delete-first",
    complaint: /accepted[\s\S]*deleted/,
    provider(real) {
      const known = new Set();
      return {
        create: (input) => known.add(input.pod.metadata.uid) && real.create(input),
        delete: async (uid, options) => known.has(uid) && real.delete(uid, options),
      };
    },
  },
  {
    fault: "ignores a field that it lacks in silence",
    check: "sidecar-order",
    // It shows only when a wait runs out.
    timeoutSeconds: 10,
    complaint: /lacks probes, yet it neither refused the pod nor warned about spec\.initContainers\[0\]\.startupProbe/,
    provider: ({ capabilities }) => ({
      capabilities: { ...capabilities, supports: capabilities.supports.filter((feature) => feature !== "probes") },
    }),
  },
];

/** Marks every process with its pod's UID, so that `processesOf` can find it. */
function backendWith({ runtime, provider }, uids) {
  const marked = (real) => ({
    ...real,
    start: (spec) => {
      uids.add(spec.ref.podUid);
      return real.start({ ...spec, env: new Map([...spec.env, ["TEST_POD_UID", spec.ref.podUid]]) });
    },
  });
  return {
    ...localBackend,
    async open(config, context) {
      const createProvider = (real) => context.createProvider({ ...marked(real), ...runtime?.(marked(real), context) });
      const opened = await localBackend.open(config, { ...context, createProvider });
      return { ...opened, ...provider?.(opened) };
    },
  };
}

async function processesOf(uid) {
  const pids = (await readdir("/proc")).filter((name) => /^\d+$/.test(name));
  const environments = await Promise.all(pids.map((pid) => readFile(`/proc/${pid}/environ`, "utf8").catch(() => "")));
  return pids.filter((_, index) => environments[index].includes(`TEST_POD_UID=${uid}`)).map(Number);
}

async function attempt(checkName, fault) {
  const uids = new Set();
  const trial = await Trial.open(backendWith(fault, uids), {
    config: { launcher: "plain" },
    leftovers: async (uid) => (await processesOf(uid)).map((pid) => `process ${pid}`),
    timeoutSeconds: fault.timeoutSeconds ?? 60,
  });
  try {
    return await CHECKS.find(({ name }) => name === checkName).run(trial);
  } finally {
    for (const uid of uids) for (const pid of await processesOf(uid)) process.kill(pid, "SIGKILL");
    await trial.close();
  }
}

const lacking = process.platform === "linux" ? [] : ["Linux"];

describe.runIf(canRun("broken backends", lacking)).concurrent("the suite catches a backend that", () => {
  test("lacks a feature, and tells why its scenario is skipped", async () => {
    expect(await attempt("pid-one", {})).toBe("the backend lacks pidNamespace");
    expect(await attempt("volume-kinds", {})).toMatch(/^the backend refuses spec\.containers\[0\]\.volumeMounts/);
  });

  test.for(FAULTS)("$fault", async ({ check, complaint, ...fault }) => {
    await Promise.all([
      expect(attempt(check, fault)).rejects.toThrow(complaint),
      expect(attempt(check, {}), "the same check passes without the fault").resolves.toBeUndefined(),
    ]);
  });
});
