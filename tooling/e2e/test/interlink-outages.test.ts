import { readdir, rm, writeFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { shell, waitUntil } from "@podferry/testkit";
import { FaultyLink } from "@podferry/testkit/faulty-link";
import { PODFERRY_MAIN } from "@podferry/testkit/run-command";
import { tryProgram } from "@podferry/testkit/run-program";
import { TestSite } from "@podferry/testkit/test-site";
import { describe, expect, test } from "vitest";
import { openSiteUser, podOf } from "../src/site/site-user.ts";

/** A site, and a network to it that can fail. */
async function siteBehindLink(onTestFinished) {
  const site = await TestSite.start();
  const link = await FaultyLink.to({ path: site.path("site.sock") });
  const url = `http://127.0.0.1:${link.port}`;
  const users = [];
  onTestFinished(async () => {
    await Promise.all(users.map(({ provider }) => provider.close()));
    link.close();
    await site.cleanUp();
  });
  const waitsFor = (file, then) =>
    `until [ -e ${site.path(file)} ] || [ ! -d ${site.dir} ]; do sleep 0.2; done; ${then}`;
  return {
    site,
    link,
    waitsFor,
    async open(name = "user", more = {}) {
      users.push(await openSiteUser(site.path(name), { url, ...more }));
      return users.at(-1);
    },
    async close(user) {
      await users.splice(users.indexOf(user), 1)[0].provider.close();
    },
  };
}

const endedAtSite = (site, pod) =>
  waitUntil(
    "the pod to end",
    async () => JSON.parse((await site.ask("GET", "/status", [pod])).body)[0].containers[0].state.terminated,
  );

describe.concurrent("the interlink backend, with podferry serve", () => {
  test("after a cut it gets every status and event that it missed, and only its own", async ({ onTestFinished }) => {
    const { site, link, waitsFor, open } = await siteBehindLink(onTestFinished);
    const [user, neighbour] = await Promise.all([open(), open("neighbour")]);
    const pod = podOf({
      initContainers: [shell("gate", waitsFor("go", "true"))],
      containers: [shell("app", "sleep 0.5; exit 4")],
    });
    await user.provider.create({ pod });
    await waitUntil(
      "the gate",
      () =>
        user.statuses(pod.metadata.uid).at(-1).initContainerStatuses[0].state.running &&
        user.events(pod.metadata.uid).some(({ reason }) => reason === "Started"),
    );
    const following = await user.provider.logs(
      { uid: pod.metadata.uid, container: "gate", follow: true },
      new AbortController().signal,
    );

    link.down = true;
    link.cut();
    await expect(text(following)).rejects.toMatchObject({ kind: "unavailable" });
    await writeFile(site.path("go"), "");
    await endedAtSite(site, pod);
    expect(await user.provider.health()).toMatchObject({ reachable: false });
    expect(user.statuses(pod.metadata.uid).at(-1).phase).toBe("Pending");

    link.down = false;
    await user.reach(pod.metadata.uid, "Failed");
    expect(user.statuses(pod.metadata.uid).map(({ phase }) => phase)).toContain("Running");
    expect(user.events(pod.metadata.uid).filter(({ reason }) => reason === "Started")).toHaveLength(2);
    await waitUntil("the neighbour", async () => (await neighbour.provider.health()).reachable);
    expect([neighbour.uids, neighbour.events(pod.metadata.uid)]).toEqual([[], []]);
  });

  test("it opens while the site is down, with every status as it was", async ({ onTestFinished }) => {
    const { site, waitsFor, open, close } = await siteBehindLink(onTestFinished);
    const before = await open();
    const [ended, running] = ["exit 3", waitsFor("go", "true")].map((script) =>
      podOf({ containers: [shell("app", script)] }),
    );
    await Promise.all([ended, running].map((pod) => before.provider.create({ pod })));
    const statuses = [
      await before.reach(ended.metadata.uid, "Failed"),
      await before.reach(running.metadata.uid, "Running"),
    ];
    await close(before);
    await site.daemon.stop("SIGKILL");

    const user = await open();
    expect([...user.statuses(ended.metadata.uid), ...user.statuses(running.metadata.uid)]).toMatchObject([
      statuses[0],
      { phase: "Running" },
    ]);
    await expect(user.provider.delete(running.metadata.uid)).rejects.toMatchObject({ kind: "unavailable" });
    await writeFile(site.path("go"), "");
    await site.start();
    await user.reach(running.metadata.uid, "Succeeded");
    expect(user.provider.capabilities.supports).toContain("exec");
  });

  test("a create whose reply is lost can be repeated, and runs once", async ({ onTestFinished }) => {
    const { site, link, open } = await siteBehindLink(onTestFinished);
    const user = await open();
    const pod = podOf({ containers: [shell("app", `mktemp ${site.path("ran.XXXXXX")}`)] });
    link.onData = (chunk) => chunk.includes('"outcome"') && link.cut();
    await expect(user.provider.create({ pod })).rejects.toMatchObject({ kind: "unavailable" });
    link.onData = () => {};
    expect(await user.provider.create({ pod })).toEqual({ outcome: "accepted" });
    await user.reach(pod.metadata.uid, "Succeeded");

    const amnesiac = await open("fresh-state");
    await amnesiac.provider.create({ pod });
    await amnesiac.reach(pod.metadata.uid, "Succeeded");
    expect((await readdir(site.dir)).filter((name) => name.startsWith("ran."))).toHaveLength(1);
  });

  test("a pod fails only when the site itself says that it has no such pod", async ({ onTestFinished }) => {
    const { site, waitsFor, open } = await siteBehindLink(onTestFinished);
    const user = await open();
    const pod = podOf({ containers: [shell("app", waitsFor("go", "true"))] });
    await user.provider.create({ pod });
    await user.reach(pod.metadata.uid, "Running");
    await site.daemon.stop();
    await waitUntil("the outage to show", async () => !(await user.provider.health()).reachable);
    expect(user.statuses(pod.metadata.uid).at(-1).phase).toBe("Running");
    await rm(site.path("state"), { recursive: true });
    await site.start();
    expect(await user.reach(pod.metadata.uid, "Failed")).toMatchObject({ reason: "PodLost" });
    await user.provider.forget(pod.metadata.uid);
  });

  test("a client that lost its state adopts what the site has, and starts nothing", async ({ onTestFinished }) => {
    const { site, waitsFor, open, close } = await siteBehindLink(onTestFinished);
    const [pod, stranger] = [0, 1].map(() => podOf({ containers: [shell("app", waitsFor("go", "true"))] }));
    const before = await open("before");
    await before.provider.create({ pod });
    await before.reach(pod.metadata.uid, "Running");
    await close(before);
    const after = await open("after");
    expect([await after.provider.adopt({ pod }), await after.provider.adopt({ pod: stranger })]).toEqual([true, false]);
    await writeFile(site.path("go"), "");
    await after.reach(pod.metadata.uid, "Succeeded");
    expect(await readdir(site.path("state/pods"))).toEqual([pod.metadata.uid]);
  });

  test("podferry run and doctor work through it, and doctor names an outage", async ({ onTestFinished }) => {
    const { site } = await siteBehindLink(onTestFinished);
    const config = site.path("client.json");
    await writeFile(config, JSON.stringify({ stateDir: "client", backend: { type: "interlink", url: site.url } }));
    const podferry = (...args) => tryProgram(process.execPath, [PODFERRY_MAIN, ...args, "--config", config]);
    const example = fileURLToPath(new URL("../../../examples/hello-world.yaml", import.meta.url));
    expect(await podferry("run", example)).toMatchObject({ code: 0, stderr: expect.stringContaining("Ciao, mondo") });
    expect(await readdir(site.path("state/pods"))).toEqual([]);
    expect(await podferry("doctor")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("WebSockets get through"),
    });
    await site.daemon.stop();
    expect(await podferry("doctor")).toMatchObject({ stdout: expect.stringContaining("that the site is up") });
  });

  test.for(["api-server", "plugin"])("it also works through the %s protocol", async (protocol, { onTestFinished }) => {
    const { open } = await siteBehindLink(onTestFinished);
    const user = await open("user", { protocol, stock: { pollIntervalSeconds: 0.1 } });
    const env = [{ name: "WORD", valueFrom: { secretKeyRef: { name: "s", key: "word" } } }];
    const pod = podOf({
      initContainers: [shell("a", "true"), shell("b", "true")],
      containers: [shell("fails", 'echo one; echo "$WORD"; exit 1', { env }), shell("later", "sleep 0.5")],
    });
    const idle = podOf({ containers: [shell("app", "exec sleep 300")] });
    await user.provider.create({ pod, secrets: [{ metadata: { name: "s" }, data: { word: btoa("a$$b") } }] });
    await user.provider.create({ pod: idle });
    const { containerStatuses } = await user.reach(pod.metadata.uid, "Failed");
    expect(containerStatuses.map(({ state }) => state.terminated.exitCode)).toEqual([1, 0]);
    const request = { uid: pod.metadata.uid, container: "fails", tailLines: 1, limitBytes: 4 };
    expect(await text(await user.provider.logs(request, new AbortController().signal))).toBe("a$$b");
    await user.reach(idle.metadata.uid, "Running");
    await user.provider.delete(idle.metadata.uid, { gracePeriodSeconds: 0 });
    expect(await user.reach(idle.metadata.uid, "Failed")).toMatchObject({
      containerStatuses: [{ state: { terminated: { exitCode: 137 } } }],
    });
    expect(await user.provider.capacity()).toHaveProperty("cpu");
  });
});
