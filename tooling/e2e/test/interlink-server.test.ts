import { readdir, readFile, stat, writeFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { labAvailable, startLab } from "@podferry/lab";
import { shell, waitUntil } from "@podferry/testkit";
import { TestSite } from "@podferry/testkit/test-site";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { podOf } from "../src/site/site-user.ts";

const IDLE = "echo up; exec sleep 300";
const base64 = (value) => Buffer.from(value).toString("base64");

/** Calls a site as the upstream programs do, with Go's `null`s and zero values. */
function upstreamCaller(site: TestSite) {
  const ok = async (method, path, body) => {
    const reply = await site.ask(method, path, body);
    expect(reply).toMatchObject({ status: 200 });
    return reply.body;
  };
  const unset = {
    Tail: 0,
    Bytes: 0,
    Timestamps: false,
    Follow: false,
    Previous: false,
    SinceSeconds: 0,
    SinceTime: "0001-01-01T00:00:00Z",
  };
  const logRequest = ({ metadata }, opts = {}) => ({
    Namespace: metadata.namespace,
    PodUID: metadata.uid,
    PodName: metadata.name,
    ContainerName: "app",
    Opts: { ...unset, ...opts },
  });
  const status = async (...pods) => JSON.parse(await ok("GET", "/status", pods));
  return {
    logRequest,
    status,
    create: async (pod, more = {}) =>
      JSON.parse(
        await ok("POST", "/create", {
          pod,
          configmaps: null,
          secrets: null,
          projectedvolumesmaps: null,
          jobscriptURL: "",
          ...more,
        }),
      ),
    delete: (pod, method = "DELETE") => ok(method, "/delete", pod),
    logs: (pod, opts) => ok("GET", "/getLogs", logRequest(pod, opts)),
    until: (pod, state) =>
      waitUntil(state, async () =>
        (await status(pod)).find(({ containers }) => containers.every((each) => each.state[state])),
      ),
    untilGone: (pod) => waitUntil("the pod to go", async () => (await status(pod)).length === 0),
  };
}

async function ownSite(config, onFinished = onTestFinished) {
  const site = await TestSite.start(config);
  onFinished(() => site.cleanUp());
  return site;
}

describe.runIf(labAvailable("interLink's protocols", "sshd")).concurrent("podferry serve, for upstream callers", () => {
  let site: TestSite;
  let caller: ReturnType<typeof upstreamCaller>;
  beforeAll(async () => {
    // This service installs bubblewrap.
    await startLab("sshd");
    site = await TestSite.start({
      backend: { type: "local", launcher: "bubblewrap" },
      lifecycle: { backoff: { initialSeconds: 300 } },
      server: { retention: { deletedSeconds: 0.2 }, limits: { maxBodyBytes: 4 * 2 ** 20 } },
    });
    caller = upstreamCaller(site);
  });
  afterAll(() => site?.cleanUp());

  const objects = {
    configMap: { metadata: { name: "settings", creationTimestamp: null }, data: { colour: "red" } },
    secret: { metadata: { name: "login" }, data: { password: base64("swordfish") } },
    // It has the name of the ConfigMap, and must not be mistaken for it.
    projected: { metadata: { name: "settings" }, data: { token: "jwt", "deep/ca.crt": "pem", name: "pod" } },
  };
  const bodies = {
    "a virtual kubelet": (pod) => ({
      pod,
      configmaps: [objects.configMap],
      secrets: [objects.secret],
      projectedvolumesmaps: [objects.projected],
    }),
    "an API server": (pod) => ({
      pod,
      container: [
        {
          name: "app",
          configMaps: [objects.configMap],
          secrets: [objects.secret],
          projectedvolumemaps: [objects.projected],
          emptyDirs: null,
        },
      ],
      jobConfig: { SingularityHubProperties: {} },
    }),
    "an API server of 0.4": (pod) => [bodies["an API server"](pod)],
  };

  test.for(Object.keys(bodies))("runs a pod from %s once, with its volumes and variables", async (from) => {
    const script =
      'cat /map/colour /secret/password /settings/token /settings/deep/ca.crt /settings/name; stat -Lc %a /settings/deep/ca.crt; echo "$P"';
    const sources = [
      { serviceAccountToken: { path: "token" } },
      { configMap: { name: "kube-root-ca.crt", items: [{ key: "ca.crt", path: "deep/ca.crt", mode: 0o440 }] } },
      { downwardAPI: { items: [{ path: "name", fieldRef: { fieldPath: "metadata.name" } }] } },
    ];
    const volumeMounts = ["map", "secret", "settings"].map((name) => ({ name, mountPath: `/${name}` }));
    const pod = podOf({
      containers: [shell("app", script, { volumeMounts, env: [{ name: "P", value: "pa$$word" }] })],
      volumes: [
        { name: "map", configMap: { name: "settings" } },
        { name: "secret", secret: { secretName: "login" } },
        { name: "settings", projected: { sources } },
        { name: "unmounted", secret: { secretName: "never-sent" } },
      ],
    });
    const { uid } = pod.metadata;
    const create = () => site.ask("POST", "/create", bodies[from](pod));
    const created = { status: 200, body: JSON.stringify({ PodUID: uid, PodJID: uid }) };
    expect(await Promise.all([create(), create()])).toEqual([created, created]);
    const entry = await caller.until(pod, "terminated");
    expect(entry).toMatchObject({ name: "pod", UID: uid, namespace: "default", JID: uid, initContainers: [] });
    expect(await create()).toEqual(created);
    expect(await caller.status(pod)).toEqual([entry]);
    expect(await caller.logs(pod)).toBe("redswordfishjwtpempod440\npa$$word\n");

    await caller.delete(pod, from === "a virtual kubelet" ? "DELETE" : "POST");
    await caller.untilGone(pod);
    await waitUntil("its files to go", async () => !(await readdir(site.path("state/server/pods"))).includes(uid));
  });

  test("adjusts its reports for a failed init container and a stopped sidecar", async () => {
    const failing = podOf({
      initContainers: [shell("a", "exit 9"), shell("b", "true")],
      containers: [shell("app", "true")],
    });
    const served = podOf({
      initContainers: [shell("proxy", IDLE, { restartPolicy: "Always" })],
      containers: [shell("app", "true")],
    });
    await Promise.all([caller.create(failing), caller.create(served)]);
    const exitCodes = (entry) =>
      [...entry.initContainers, ...entry.containers].map(({ name, state }) => [name, state.terminated.exitCode]);
    expect(exitCodes(await caller.until(failing, "terminated"))).toEqual([
      ["a", 9],
      ["app", 9],
    ]);
    expect(exitCodes(await caller.until(served, "terminated"))).toEqual([["app", 0]]);
  });

  test("shows a crashed container as waiting, and gives its previous log", async () => {
    const pod = podOf({ restartPolicy: "Always", containers: [shell("app", "echo crashing; exit 3")] });
    await caller.create(pod);
    await waitUntil("the back-off", async () => {
      const [container] = (await caller.status(pod))[0].containers;
      return container.restartCount === 1 && container.state.waiting && container.lastState.terminated.exitCode === 3;
    });
    expect(await caller.logs(pod, { Previous: true })).toBe("crashing\n");
    await caller.delete(pod);
    await caller.untilGone(pod);
  });

  test("honours every log option", async () => {
    const pod = podOf({ containers: [shell("app", "printf 'one\\ntwo\\nthree\\n'; exec sleep 300")] });
    await caller.create(pod);
    await caller.until(pod, "running");
    const following = await site.open("GET", "/getLogs", caller.logRequest(pod, { Follow: true }));
    await waitUntil("the log", async () => (await caller.logs(pod)) === "one\ntwo\nthree\n");
    expect(await caller.logs(pod, { Tail: 1 })).toBe("three\n");
    expect(await caller.logs(pod, { Bytes: 5 })).toBe("one\nt");
    expect(await caller.logs(pod, { LimitBytes: 2 })).toBe("on");
    expect(await caller.logs(pod, { Tail: 1, Timestamps: true })).toMatch(/^\d{4}-\S+Z three\n$/);
    expect(await caller.logs(pod, { SinceSeconds: 3600 })).toBe("one\ntwo\nthree\n");
    expect(await caller.logs(pod, { SinceTime: "2999-01-01T00:00:00+01:00" })).toBe("");
    expect(following.complete).toBe(false);
    await caller.delete(pod);
    expect(await text(following)).toBe("one\ntwo\nthree\n");
  });

  test("a delete that overtakes its create succeeds, and the pod never runs", async () => {
    const pod = podOf({ containers: [shell("app", IDLE)] });
    await caller.delete(pod);
    await caller.create(pod);
    expect(await site.ask("GET", "/status", [pod])).toEqual({ status: 200, body: "[]" });
  });

  test("answers for 1,000 pods in one call, in the order asked, with keys in any case", async () => {
    const [first, last, ...unknown] = Array.from({ length: 1000 }, () => podOf({ containers: [shell("app", "true")] }));
    await Promise.all([last, first].map((pod) => site.ask("POST", "/create", { Pod: pod })));
    const reply = await caller.status(first, ...unknown, { Metadata: { UID: last.metadata.uid } });
    expect(reply.map(({ UID }) => UID)).toEqual([first.metadata.uid, last.metadata.uid]);
  });

  test("answers pings with its capacity, on both hops", async () => {
    for (const request of [
      ["POST", "/pinglink"],
      ["GET", "/status", []],
      ["GET", "/status", null],
    ]) {
      expect(JSON.parse((await site.ask(...request)).body)).toMatchObject({
        status: "ok",
        resources: { cpu: expect.stringMatching(/^[1-9]/) },
      });
    }
    expect(await site.ask("POST", "/updateCache", Buffer.from("a-uid"))).toEqual({
      status: 200,
      body: "Updated cache",
    });
  });

  const app = shell("app", "true");
  const plain = podOf({ containers: [app] });
  const withUid = (uid) => ({ ...plain, metadata: { ...plain.metadata, uid } });
  const mounting = (source) =>
    podOf({
      containers: [{ ...app, volumeMounts: [{ name: "v", mountPath: "/v" }] }],
      volumes: [{ name: "v", ...source }],
    });
  test.for([
    ["/create", Buffer.from("{"), 400, "body: not valid JSON"],
    ["/create", undefined, 400, "body: empty"],
    ["/create", {}, 400, "pod: "],
    ["/create", { pod: withUid(undefined) }, 400, "pod.metadata.uid"],
    ["/create", { pod: withUid("../../escaped") }, 400, "pod.metadata.uid"],
    ["/create", { pod: podOf({ containers: [{ ...app, name: "../escaped" }] }) }, 400, "pod.spec.containers[0].name"],
    [
      "/create",
      { pod: plain, secrets: [{ metadata: { name: "s" }, data: { "../escaped": "" } }] },
      400,
      "secrets[0].data",
    ],
    [
      "/create",
      {
        pod: mounting({ projected: {} }),
        projectedvolumesmaps: [{ metadata: { name: "v" }, data: { "../escaped": "x" } }],
      },
      400,
      "pod.spec.volumes[0].projected",
    ],
    ["/create", { pod: mounting({ secret: { secretName: "absent" } }) }, 400, "spec.volumes[0].secret"],
    [
      "/create",
      { pod: podOf({ containers: [{ ...app, securityContext: { privileged: true } }] }) },
      400,
      "securityContext.privileged",
    ],
    ["/create", { pod: plain, jobScript: "#!/bin/sh" }, 400, "jobScript"],
    ["/delete", withUid(".."), 400, "metadata.uid"],
    ["/status", [{ metadata: 3 }], 400, "[0].metadata"],
    ["/status", Buffer.from("[".repeat(100_000)), 400, "nested more than 64"],
    ["/getLogs", { PodUID: "a", ContainerName: "../escaped" }, 400, "ContainerName"],
    ["/getLogs", { PodUID: "a", ContainerName: "app", Opts: { Tail: -1 } }, 400, "Opts.Tail"],
    [
      "/getLogs",
      { PodUID: "a", ContainerName: "app", Opts: { SinceSeconds: 1, SinceTime: "2026-01-01T00:00:00Z" } },
      400,
      "Opts.SinceTime",
    ],
    ["/getLogs", { PodUID: "a", ContainerName: "app" }, 404, "pod a"],
    ["/podferry/v1/forget", { uid: "../escaped" }, 400, "uid"],
    ["/healthz", undefined, 405, "takes GET"],
    ["/nowhere", undefined, 404, "no such route"],
  ])("refuses bad request %# to %s, saying why", async ([path, body, status, naming]) => {
    expect(await site.ask("POST", path, body)).toEqual({ status, body: expect.stringContaining(naming) });
    expect((await readdir(site.dir)).sort()).toEqual(["podferry.json", "site.sock", "state"]);
  });

  test.for([
    ["uid=..%2Fescaped&container=app", 400, "uid"],
    ["uid=a", 400, "container"],
    ["uid=a&container=app&tailLines=-1", 400, "tailLines"],
    ["uid=a&container=app&follow=maybe", 400, "follow"],
    ["uid=a&container=app&tailLines=3&follow=true&sinceMs=1.5", 404, "pod a"],
  ])("answers the extension's log query %s with %i", async ([query, status, naming]) => {
    const reply = await site.ask("GET", `/podferry/v1/logs?${query}`);
    expect(reply).toEqual({ status, body: expect.stringContaining(naming) });
  });

  test("refuses a body past the limit, declared or not", async () => {
    const tooLarge = { status: 413, body: expect.stringContaining("server.limits.maxBodyBytes") };
    expect(await site.ask("POST", "/create", undefined, { headers: { "content-length": 2 ** 30 } })).toEqual(tooLarge);
    const chunked = { headers: { "transfer-encoding": "chunked", connection: "keep-alive" } };
    expect(await site.ask("POST", "/create", Buffer.alloc(5 * 2 ** 20), chunked)).toEqual(tooLarge);
  });

  test("tells its health, metrics and routes, on a socket that is its owner's alone", async () => {
    expect((await stat(site.path("site.sock"))).mode & 0o777).toBe(0o600);
    for (const path of ["/healthz", "/readyz"])
      expect(await site.ask("GET", path)).toEqual({ status: 200, body: "ok\n" });
    const metrics = (await site.ask("GET", "/metrics")).body;
    expect(metrics).toContain('podferry_server_requests_total{route="/healthz",code="200"} 1');
    expect(metrics).toContain("podferry_backend_reachable 1");
    const { paths } = JSON.parse((await site.ask("GET", "/openapi.json")).body);
    expect(Object.keys(paths["/delete"])).toEqual(["delete", "post"]);
    expect(paths["/getLogs"].get.requestBody.content["application/json"].schema.required).toEqual([
      "PodUID",
      "ContainerName",
    ]);
    const logParameters = paths["/podferry/v1/logs"].get.parameters;
    expect(logParameters.filter(({ required }) => required).map(({ name }) => name)).toEqual(["uid", "container"]);
    const docs = await readFile(new URL("../../../docs/plugin-server.md", import.meta.url), "utf8");
    for (const path of Object.keys(paths)) expect(docs).toContain(`\`${path}\``);
  });
});

describe.concurrent("podferry serve, over time", () => {
  test("bounds open streams, cuts them when it stops, and leaves pods running", async ({ onTestFinished }) => {
    const site = await ownSite(
      { server: { limits: { maxStreams: 1 }, retention: { deletedSeconds: 0.2 } } },
      onTestFinished,
    );
    const caller = upstreamCaller(site);
    const pod = podOf({
      containers: [shell("app", `echo up; until [ -e ${site.path("go")} ]; do sleep 0.2; done; echo done`)],
    });
    await caller.create(pod);
    await caller.until(pod, "running");
    const following = text(await site.open("GET", "/getLogs", caller.logRequest(pod, { Follow: true }))).catch(
      (error) => error,
    );
    expect(await site.ask("GET", "/podferry/v1/watch")).toMatchObject({ status: 429 });

    expect(await site.daemon.stop()).toBe(0);
    expect(await following).toMatchObject({ code: "ECONNRESET" });
    await writeFile(site.path("go"), "");
    await site.start();
    await caller.until(pod, "terminated");
    expect(await caller.logs(pod)).toBe("up\ndone\n");

    await caller.delete(pod);
    await site.daemon.stop("SIGKILL");
    await site.start();
    await caller.untilGone(pod);
  });

  test("finishes off a pod whose delete was lost, but not while its caller is away", async ({ onTestFinished }) => {
    const site = await ownSite({ server: { retention: { abandonedSeconds: 4, endedSeconds: 0.2 } } }, onTestFinished);
    const caller = upstreamCaller(site);
    const [lost, polled] = [1, 2].map(() => podOf({ containers: [shell("app", IDLE)] }));
    await Promise.all([caller.create(lost), caller.create(polled)]);
    await new Promise((resolve) => setTimeout(resolve, 4500));
    await caller.until(lost, "running");
    await waitUntil("the lost pod to go", async () => {
      await caller.status(polled);
      return !(await readdir(site.path("state/pods"))).includes(lost.metadata.uid);
    });
    expect(await caller.status(lost, polled)).toMatchObject([
      { UID: polled.metadata.uid, containers: [{ ready: true }] },
    ]);
    await caller.delete(polled);
    await caller.untilGone(polled);
  });
});
