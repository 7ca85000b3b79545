import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, renameSync, rmdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { DEFAULT_SETTINGS, SILENT_LOGGER } from "@podferry/core";
import { replay } from "@podferry/core/lifecycle";
import { untilAborted } from "@podferry/system/waiting";
import { eventually, podOf, scratchDir } from "@podferry/testkit";
import { expect, onTestFinished, test, vi } from "vitest";
import { openBackend } from "./open-backend.ts";
import { parseJournal, wholeJournal } from "./state/journal-text.ts";

/** A runtime for injecting faults. Unlike a real one, its `start` is not idempotent, so a repeated call shows. */
function faultyRuntime() {
  const started = { outcome: "started", id: "fake://1", startedAtMs: Date.now() };
  const runtime = {
    starts: [],
    exit: async () => ({ outcome: "exited", exitCode: 0, finishedAtMs: Date.now() }),
    afterStart() {},
    capabilities: { supports: ["images"], podIp: "own" },
    prepareSandbox: async () => ({ outcome: "ready", ip: "10.0.0.1" }),
    async start({ ref }) {
      runtime.starts.push(`${ref.container}/${ref.attempt}`);
      runtime.afterStart();
      return started;
    },
    recover: async (ref) => (runtime.starts.includes(`${ref.container}/${ref.attempt}`) ? started : undefined),
    wait: (_, signal) => untilAborted(runtime.exit(), signal),
    ...Object.fromEntries(
      ["signal", "stopSandbox", "removeInstance", "removePod"].map((name) => [name, vi.fn(async () => {})]),
    ),
  };
  return runtime;
}

async function open(runtime, stateDir, { name = "faulty", ...options } = {}) {
  const backend = { apiVersion: 1, name, open: (_, context) => context.createProvider(runtime) };
  const provider = await openBackend(
    backend,
    {},
    { stateDir, settings: DEFAULT_SETTINGS, log: SILENT_LOGGER, servesOthers: false, ...options },
  );
  const seen = { provider, status: undefined };
  provider.watch((change) => {
    seen.status = (change.pod ?? change.pods?.[0])?.status ?? seen.status;
  });
  onTestFinished(() => provider.close());
  return seen;
}

const never = () => new Promise(() => {});

test("a start whose reply is lost is recovered, not repeated", async () => {
  const runtime = faultyRuntime();
  runtime.afterStart = () => {
    throw new Error("connection reset");
  };
  const seen = await open(runtime, scratchDir());
  await seen.provider.create({ pod: podOf() });
  await eventually(() => expect(seen.status.phase).toBe("Succeeded"));
  expect(runtime.starts).toEqual(["app/0"]);
});

test("a runtime that cannot be asked changes no phase", async () => {
  const runtime = faultyRuntime();
  const answer = runtime.exit;
  runtime.exit = vi.fn(() => Promise.reject(new Error("daemon is down")));
  const seen = await open(runtime, scratchDir());
  await seen.provider.create({ pod: podOf() });
  await eventually(() => expect(runtime.exit).toHaveBeenCalledTimes(2));
  expect(seen.status.phase).toBe("Running");
  runtime.exit = answer;
  await eventually(() => expect(seen.status.phase).toBe("Succeeded"));
});

test("while the journal cannot be written nothing starts, and afterwards it starts once", async () => {
  const [runtime, dir] = [faultyRuntime(), scratchDir()];
  const journal = join(dir, "pods/uid-1/journal.jsonl");
  runtime.prepareSandbox = async () => {
    renameSync(journal, `${journal}.aside`);
    mkdirSync(journal);
    return { outcome: "ready", ip: "10.0.0.1" };
  };
  const log = { ...SILENT_LOGGER, warn: vi.fn() };
  const seen = await open(runtime, dir, { log });
  await seen.provider.create({ pod: podOf() });
  await eventually(() => expect(log.warn).toHaveBeenCalled());
  expect([runtime.starts, seen.status.phase]).toEqual([[], "Pending"]);
  rmdirSync(journal);
  renameSync(`${journal}.aside`, journal);
  await eventually(() => expect(seen.status.phase).toBe("Succeeded"));
  expect(runtime.starts).toEqual(["app/0"]);
});

test("a pod that ended in time while podferry was down does not miss its deadline", async () => {
  const [runtime, dir] = [faultyRuntime(), scratchDir()];
  const answer = runtime.exit;
  runtime.exit = never;
  const before = await open(runtime, dir);
  await before.provider.create({ pod: podOf({ activeDeadlineSeconds: 600 }) });
  await eventually(() => expect(before.status.phase).toBe("Running"));
  await before.provider.close();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_600_000 });
  onTestFinished(() => vi.useRealTimers());
  runtime.exit = answer;
  const after = await open(runtime, dir);
  await eventually(() => expect(after.status.phase).toBe("Succeeded"));
});

test("the journal of a pod that keeps restarting stays bounded, holds no secret, and old instances are dropped", async () => {
  const [runtime, dir] = [faultyRuntime(), scratchDir()];
  runtime.afterStart = () => {
    if (runtime.starts.length === 200) runtime.exit = never;
  };
  const settings = {
    ...DEFAULT_SETTINGS,
    lifecycle: { sidecarPolicy: "started", backoff: { initialSeconds: 0, maxSeconds: 0 } },
  };
  const before = await open(runtime, dir, { settings });
  await before.provider.create({
    pod: podOf({ restartPolicy: "Always", containers: [{ name: "app", env: [{ name: "KEY", value: "hush" }] }] }),
  });
  await eventually(() => expect(before.status.containerStatuses[0].restartCount).toBe(199));
  await before.provider.close();
  const journal = readFileSync(join(dir, "pods/uid-1/journal.jsonl"), "utf8");
  expect(journal.length).toBeLessThan(70_000);
  expect(journal).not.toContain("hush");
  expect(runtime.removeInstance).toHaveBeenCalledTimes(198);
  expect((await open(runtime, dir)).status).toEqual(before.status);
});

test("a pod that ended before it had a sandbox keeps its status once its journal is one entry", async () => {
  const [runtime, dir] = [faultyRuntime(), scratchDir()];
  const journal = join(dir, "pods/uid-1/journal.jsonl");
  runtime.prepareSandbox = async () => ({ outcome: "failed", message: "no" });
  const first = await open(runtime, dir);
  await first.provider.create({ pod: podOf() });
  await first.provider.delete("uid-1");
  await eventually(() => expect(existsSync(join(dir, "pods/uid-1/input.json"))).toBe(false));
  await first.provider.close();
  writeFileSync(journal, wholeJournal([replay(parseJournal(journal, readFileSync(journal)).entries)]));
  expect((await open(runtime, dir)).status).toEqual(first.status);
});

test("the input goes when the pod ends, and a forgotten or deleted UID never runs", async () => {
  const [runtime, dir] = [faultyRuntime(), scratchDir()];
  const { provider } = await open(runtime, dir);
  await provider.create({ pod: podOf() });
  await eventually(() => expect(existsSync(join(dir, "pods/uid-1/input.json"))).toBe(false));
  await provider.forget("uid-1");
  await provider.delete("uid-2");
  for (const uid of ["uid-1", "uid-2"])
    expect(await provider.create({ pod: podOf({ uid }) })).toEqual({ outcome: "deleted" });
  expect(runtime.starts).toEqual(["app/0"]);
});

test.each([
  ["a garbled line", (text) => text.replace("\n", "\n???\n")],
  ["a snapshot of the wrong shape", (text) => text.replace('"plan"', '"plam"')],
  ["nothing in it", () => ""],
])("a journal with %s costs only its own pod, which is removed and never runs again", async (_, damage) => {
  const [runtime, dir] = [faultyRuntime(), scratchDir()];
  runtime.exit = never;
  const before = await open(runtime, dir);
  for (const uid of ["damaged", "sound"]) await before.provider.create({ pod: podOf({ uid }) });
  await eventually(() => expect(runtime.starts).toHaveLength(2));
  await before.provider.close();
  const journal = join(dir, "pods/damaged/journal.jsonl");
  writeFileSync(journal, damage(readFileSync(journal, "utf8")));
  const after = await open(runtime, dir);
  await eventually(() =>
    expect([after.status.phase, existsSync(join(dir, "pods/damaged"))]).toEqual(["Running", false]),
  );
  expect(runtime.removePod.mock.calls).toEqual([["damaged"]]);
  expect(await after.provider.create({ pod: podOf({ uid: "damaged" }) })).toEqual({ outcome: "deleted" });
});

test("a container with no record stays while its pod is awaited, and is not started again", async () => {
  const runtime = { ...faultyRuntime(), listPods: async () => ["awaited", "unwanted"] };
  const awaited = new Set(["awaited"]);
  const node = { name: "n", inheritOwnerId: async () => undefined, awaitsPod: (uid) => awaited.has(uid) };
  const { provider } = await open(runtime, scratchDir(), { node });
  await eventually(() => expect(runtime.removePod.mock.calls).toEqual([["unwanted"]]));
  expect(await provider.create({ pod: podOf({ uid: "awaited" }) })).toEqual({ outcome: "deleted" });
  awaited.clear();
  await eventually(() => expect(runtime.removePod).toHaveBeenCalledWith("awaited"));
});

test("an owner id is inherited once, and stays behind with a node's old name", async () => {
  const dir = scratchDir();
  const idAs = async (name, inherited) => {
    const { provider } = await open(faultyRuntime(), dir, { node: { name, inheritOwnerId: async () => inherited } });
    await provider.close();
    return JSON.parse(readFileSync(join(dir, "owner.json"), "utf8")).ownerId;
  };
  const [first, second] = ["a", "b"].map((digit) => digit.repeat(16));
  expect([await idAs("old", first), await idAs("old", second)]).toEqual([first, first]);
  expect(await idAs("new", undefined)).not.toBe(first);
});

test("a state directory serves one process and one backend", async () => {
  const [runtime, dir] = [faultyRuntime(), scratchDir()];
  const { provider } = await open(runtime, dir);
  await provider.create({ pod: podOf() });
  await expect(open(runtime, dir)).rejects.toThrow("is in use by another podferry");
  await provider.close();
  await expect(open(runtime, dir, { name: "other" })).rejects.toThrow("holds pods of the faulty backend");
});

test("the runtime measures what podferry cannot, and only an eviction reaches the journal", async () => {
  const [runtime, dir] = [faultyRuntime(), scratchDir()];
  const journal = () => readFileSync(join(dir, "pods/uid-1/journal.jsonl"), "utf8");
  const volume = join(dir, "pods/uid-1/volumes/data");
  const answer = runtime.exit;
  const stopped = new Promise((resolve) => runtime.signal.mockImplementation(async () => resolve()));
  runtime.capabilities.supports.push("volumeMounts");
  runtime.exit = () => stopped.then(answer);
  // On a busy machine a slow measurement would put off the next.
  const clock = vi.spyOn(performance, "now").mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const journals = [];
  runtime.measureDirectory = vi.fn(async () => (journals.push(journal()) < 2 ? 0 : 2 ** 31));
  const seen = await open(runtime, dir);
  const containers = [{ name: "app", volumeMounts: [{ name: "data", mountPath: "/data" }] }];
  const volumes = [{ name: "data", emptyDir: { sizeLimit: "1Gi" } }];
  await seen.provider.create({ pod: podOf({ containers, volumes }) });
  await eventually(() => expect(seen.status.phase).toBe("Running"));
  // Depth puts a tree out of reach for root too, which modes do not.
  mkdirSync(join(volume, "d/".repeat(300)), { recursive: true });
  await eventually(() => expect(seen.status).toMatchObject({ phase: "Failed", reason: "Evicted" }));
  expect(runtime.measureDirectory.mock.calls).toEqual([[volume], [volume]]);
  expect(journals[1]).toBe(journals[0]);
  await seen.provider.close();
  expect((await open(runtime, dir)).status).toEqual(seen.status);
});

test("another's pod is probed only at its own address: not by host, redirect, Host header, update or adoption", async () => {
  const calls = { own: 0, neighbour: 0 };
  async function listen(name, address, location) {
    const server = createServer((_, response) => response.writeHead(302, { location }).end(String(calls[name]++)));
    await once(server.listen(0, address), "listening");
    onTestFinished(() => server.close());
    return server.address().port;
  }
  const neighbour = { host: "127.0.0.1", port: await listen("neighbour", "127.0.0.1", "") };
  const port = await listen("own", "::1", `http://127.0.0.1:${neighbour.port}/`);
  const [runtime, dir] = [faultyRuntime(), scratchDir()];
  runtime.exit = never;
  runtime.prepareSandbox = async () => ({ outcome: "ready", ip: "::1" });
  runtime.connect = async (_, host, port) => connect(port, host);
  const probing = (uid, httpGet) => ({
    pod: podOf({ uid, containers: [{ name: "app", readinessProbe: { httpGet, periodSeconds: 0.05 } }] }),
  });

  const own = await open(runtime, dir);
  await own.provider.create(probing("adopted", neighbour));
  await eventually(() => expect(calls.neighbour).toBeGreaterThan(0));
  await own.provider.close();

  const { provider } = await open(runtime, dir, { servesOthers: true });
  const messages = [];
  provider.watch(({ event }) => messages.push(event?.message));
  await eventually(() => expect(messages.join()).toContain("only the pod's own address"));
  calls.neighbour = 0;
  expect(await provider.create(probing("new", neighbour))).toMatchObject({ outcome: "refused" });
  const httpHeaders = [{ name: "Host", value: `127.0.0.1:${neighbour.port}` }];
  await provider.create(probing("new", { port, path: `//127.0.0.1:${neighbour.port}`, httpHeaders }));
  await expect(provider.update(probing("new", neighbour))).rejects.toThrow("readinessProbe.httpGet.host");
  await eventually(() => expect(calls.own).toBeGreaterThan(2));
  expect(calls.neighbour).toBe(0);
});
