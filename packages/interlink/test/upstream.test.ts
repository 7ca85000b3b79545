import { randomUUID } from "node:crypto";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { DEFAULT_SETTINGS, SILENT_LOGGER } from "@podferry/core";
import { applyPodDefaults } from "@podferry/manifest";
import { openBackend } from "@podferry/provider-kit";
import { waitUntil } from "@podferry/testkit";
import { TestProvider } from "@podferry/testkit/test-provider";
import { describe, expect, test } from "vitest";
import { interlinkBackend } from "../src/index.ts";
import { upstreamSiteDouble } from "./upstream-site-double.ts";

const until = (holds) => waitUntil(String(holds), holds);
const running = { running: {} };
const exited = (exitCode) => ({ terminated: { exitCode } });
const answering =
  (status, body = "") =>
  (response) =>
    response.writeHead(status).end(body);

function podOf(names = ["app"], spec = {}, container = {}) {
  const containers = names.map((name) => ({ name, image: "busybox", ...container }));
  return applyPodDefaults({
    metadata: { name: "pod", uid: randomUUID() },
    spec: { restartPolicy: "Never", containers, ...spec },
  });
}

async function rig({ onTestFinished }, { protocol = "plugin", stock = {}, config: more = {} } = {}) {
  const site = await upstreamSiteDouble(protocol);
  const config = { url: site.url, stock: { pollIntervalSeconds: 0.03, ...stock }, ...more };
  const opened = await TestProvider.open(interlinkBackend, config, { servesOthers: true });
  onTestFinished(() => opened.abandon().finally(() => site.close()));
  const { stateDir } = opened;
  return {
    site,
    stateDir,
    events: opened.allEvents,
    get provider() {
      return opened.provider;
    },
    statusOf: (pod) => opened.report(pod.metadata.uid)?.status,
    reach: (pod, phase) => opened.reach(pod.metadata.uid, phase),
    open: () => opened.provider.close().then(() => opened.open()),
    async submit(pod, objects = {}) {
      expect(await opened.provider.create({ pod, ...objects })).toEqual({ outcome: "accepted" });
      await opened.when(pod.metadata.uid, ({ jobId }) => jobId === "42");
    },
    /** The second poll from now begins only when the first has been dealt with. */
    async polls(count = 3) {
      const before = site.callsTo("/status").length;
      await until(() => site.callsTo("/status").length >= before + count);
    },
    async stored() {
      const files = (await readdir(stateDir, { recursive: true, withFileTypes: true })).filter((entry) =>
        entry.isFile(),
      );
      return (
        await Promise.all(files.map((file) => readFile(join(file.parentPath, file.name), "utf8").catch(() => "")))
      ).join("");
    },
  };
}

describe.concurrent("the interlink backend, with an upstream site", () => {
  test("another backend cannot take over a state directory that holds its pods", async (context) => {
    const self = await rig(context);
    await self.submit(podOf());
    const options = { stateDir: self.stateDir, settings: DEFAULT_SETTINGS, log: SILENT_LOGGER, lock: false };
    await expect(openBackend({ name: "other" }, undefined, options)).rejects.toThrow("pods of the interlink backend");
  });

  test("a pod whose journal is damaged is adopted, and not sent again", async (context) => {
    const self = await rig(context);
    const [pod, sound] = [podOf(), podOf()];
    await Promise.all([self.submit(pod), self.submit(sound)]);
    const status = self.statusOf(pod);
    await self.provider.close();
    await writeFile(join(self.stateDir, "backend/interlink/pods", pod.metadata.uid, "journal.jsonl"), "???\n{}\n");
    await self.open();
    expect([self.statusOf(pod), self.statusOf(sound).phase]).toEqual([undefined, "Pending"]);
    expect(await self.provider.create({ pod })).toEqual({ outcome: "deleted" });
    expect(await self.provider.adopt({ pod: { ...pod, status } }, "42")).toBe(true);
    self.site.states.set(pod.metadata.uid, { app: exited(0) });
    await self.reach(pod, "Succeeded");
    expect(self.site.submitted).toHaveLength(2);
  });

  test("asks about all pods at once, and no order of containers or of exits hides a failure", async (context) => {
    const { site, submit, reach, polls, statusOf } = await rig(context);
    const orders = ["abc", "acb", "bac", "bca", "cab", "cba"];
    const cases = orders.flatMap((listed) => orders.map((exits) => ({ pod: podOf([...listed]), exits })));
    await Promise.all(cases.map(({ pod }) => submit(pod)));
    await until(() => site.callsTo("/status").at(-1)?.body.length === cases.length);
    for (const step of [0, 1, 2]) {
      for (const { pod, exits } of cases) {
        // Like the Slurm plugin, the site drops a container now and then: here, each one once it has been reported.
        const others = [...exits.slice(step + 1)].map((name) => [name, running]);
        site.states.set(
          pod.metadata.uid,
          Object.fromEntries([[exits[step], exited(exits[step] === "a" ? 1 : 0)], ...others]),
        );
      }
      if (step === 2) break;
      await polls();
      for (const { pod } of cases) expect(statusOf(pod).phase).toBe("Running");
    }
    for (const { pod } of cases) await reach(pod, "Failed");
  });

  test.for(
    Object.entries({
      "a 500": answering(500),
      "an expired token": answering(401),
      "a login page": answering(200, "<html>"),
      "an empty body": answering(200),
      null: answering(200, "null"),
      "an empty list": answering(200, "[]"),
      "another pod's status": answering(
        200,
        JSON.stringify([{ UID: "other", containers: [{ name: "app", state: exited(0) }] }]),
      ),
      "a cut connection": (response) => response.destroy(),
      "a time-out": () => {},
    }),
  )("%s changes no status", async ([, fault], context) => {
    const { site, submit, reach, polls, statusOf } = await rig(context, {
      config: { protocol: "plugin", requestTimeoutSeconds: 1 },
    });
    const pod = podOf();
    await submit(pod);
    site.states.set(pod.metadata.uid, { app: running });
    const before = await reach(pod, "Running");
    site.faults.set("/status", fault);
    await polls();
    expect(statusOf(pod)).toEqual(before);
    site.faults.clear();
    site.states.set(pod.metadata.uid, { app: exited(0) });
    await reach(pod, "Succeeded");
  });

  test.for(Object.entries({ cut: (response) => response.destroy(), "a 504": answering(504), empty: answering(200) }))(
    "a create whose reply is %s is never repeated, even after a restart",
    async ([, spoil], context) => {
      const client = await rig(context);
      const { site } = client;
      const pod = podOf();
      let submitLate = () => {};
      site.faults.set("/create", (response, honestly) => {
        submitLate = honestly;
        spoil(response);
      });
      await client.provider.create({ pod });
      await until(() => client.events.some(({ reason }) => reason === "SubmitOutcomeUnknown"));
      await client.open();
      await client.provider.create({ pod });
      await client.polls();
      expect(client.statusOf(pod).phase).toBe("Pending");
      submitLate();
      site.states.set(pod.metadata.uid, { app: exited(0) });
      await client.reach(pod, "Succeeded");
      expect(site.callsTo("/create")).toHaveLength(1);
    },
  );

  test("a pod that makes the plugin fail holds up no other, and can be deleted", async (context) => {
    const { site, provider, submit, reach, statusOf } = await rig(context);
    const [first, second, poison, last] = [podOf(), podOf(), podOf(), podOf()];
    for (const pod of [first, second, poison, last]) await submit(pod);
    site.faults.set("/status", (response, honestly, pods) => {
      const poisoned = pods.some(({ metadata }) => metadata.uid === poison.metadata.uid);
      response.writeHead(poisoned ? 500 : 200).end(JSON.stringify(honestly()));
    });
    for (const pod of [first, second, last]) {
      site.states.set(pod.metadata.uid, { app: exited(0) });
      await reach(pod, "Succeeded");
    }
    expect(statusOf(poison).phase).toBe("Pending");
    await provider.delete(poison.metadata.uid);
    await reach(poison, "Failed");
    expect(site.states.has(poison.metadata.uid)).toBe(false);
  });

  test("a create that stays in doubt fails the pod, and its job is deleted just in case", async (context) => {
    const { site, provider, reach } = await rig(context, { stock: { createTimeoutSeconds: 2 } });
    site.faults.set("/create", answering(500));
    const pod = podOf();
    await provider.create({ pod });
    expect(await reach(pod, "Failed")).toMatchObject({ reason: "SubmitOutcomeUnknown" });
    expect([site.callsTo("/create").length, site.callsTo("/delete").length]).toEqual([1, 1]);
  });

  test("a create that a proxy turned away is sent again, and one that the plugin refused fails the pod", async (context) => {
    const { site, provider, reach, events } = await rig(context);
    const [patient, invalid] = [podOf(), podOf()];
    site.faults.set("/create", answering(401));
    await provider.create({ pod: patient });
    await until(() => site.callsTo("/create").length >= 3);
    site.faults.clear();
    await until(() => site.submitted.length > 0);
    site.faults.set("/create", answering(422, "no such partition"));
    await provider.create({ pod: invalid });
    expect(await reach(invalid, "Failed")).toMatchObject({
      reason: "ProviderFailed",
      message: expect.stringContaining("no such partition"),
    });
    expect(site.submitted).toEqual([patient.metadata.uid]);
    expect(events.map(({ reason }) => reason)).toEqual(["FailedCreate"]);
  });

  test.for(["plugin", "api-server"])(
    "finds that it speaks to a(n) %s, waits for objects, and keeps no secret",
    async (protocol, context) => {
      const { site, provider, statusOf, stored } = await rig(context, { protocol });
      const volumes = [
        { name: "files", secret: { secretName: "mounted" } },
        { name: "about", downwardAPI: { items: [{ path: "name", fieldRef: { fieldPath: "metadata.name" } }] } },
      ];
      const volumeMounts = volumes.map(({ name }) => ({ name, mountPath: `/${name}` }));
      const pod = podOf(
        ["app"],
        { volumes },
        {
          volumeMounts,
          envFrom: [{ secretRef: { name: "variables" } }],
          env: [{ name: "OWN", value: "$(KEY)-literal" }],
        },
      );
      await provider.create({ pod });
      await until(() => statusOf(pod).containerStatuses[0].state.waiting.reason === "CreateContainerConfigError");
      expect(site.submitted).toEqual([]);

      const secrets = ["mounted", "variables", "registry"].map((name) => ({
        metadata: { name },
        data: { KEY: btoa("swordfish") },
      }));
      await provider.update({ pod, secrets });
      await until(() => site.submitted.length > 0);
      const { body } = site.callsTo("/create")[0];
      const about = [{ metadata: { name: "about" }, data: { name: "pod" } }];
      expect(body).toMatchObject(
        protocol === "plugin"
          ? { container: [{ name: "app", secrets: [secrets[0]], projectedvolumemaps: about }] }
          : { secrets: [secrets[0]], projectedvolumesmaps: about },
      );
      expect(body.pod.spec.containers[0].env).toEqual([
        { name: "KEY", value: "swordfish" },
        { name: "OWN", value: "swordfish-literal" },
      ]);
      expect(body.pod.spec.volumes[1]).toHaveProperty("projected");
      await until(async () => !new RegExp(`literal|${btoa("swordfish")}`).test(await stored()));
      await until(() => statusOf(pod).containerStatuses[0].state.waiting.reason !== "CreateContainerConfigError");
      expect(await provider.capacity()).toEqual(protocol === "plugin" ? {} : { cpu: "64" });
    },
  );

  test("a final status outlives a restart and the site's memory, and forgetting cleans the site", async (context) => {
    const client = await rig(context, { protocol: "api-server" });
    const { site } = client;
    const pod = podOf(["app"], { initContainers: [{ name: "unreported", image: "busybox" }] });
    const { uid } = pod.metadata;
    await client.submit(pod);
    site.states.set(uid, { app: exited(5) });
    const final = await client.reach(pod, "Failed");
    site.states.clear();
    await client.open();
    expect(client.statusOf(pod)).toEqual(final);
    const log = await client.provider.logs(
      { uid, container: "unreported", tailLines: 3, sinceMs: 1000 },
      new AbortController().signal,
    );
    expect(await json(log)).toMatchObject({
      Tail: 3,
      Bytes: 0,
      Previous: false,
      SinceTime: "1970-01-01T00:00:01.000Z",
    });
    await client.provider.forget(uid);
    expect(site.callsTo("/delete")).toMatchObject([{ method: "DELETE", body: { metadata: { uid } } }]);
    expect(await client.provider.create({ pod })).toEqual({ outcome: "deleted" });
  });

  test("a log that is cut before its first byte is asked for again, and one cut later is an error", async (context) => {
    const client = await rig(context);
    const { site } = client;
    const pod = podOf();
    const { uid } = pod.metadata;
    await client.submit(pod);
    site.states.set(uid, { app: exited(0) });
    await client.reach(pod, "Succeeded");
    const cutAfter = (start) => (response) => {
      response.flushHeaders();
      response.write(start, () => response.socket.end());
    };
    const read = async (...replies) => {
      site.faults.set("/getLogs", (response) => (replies.shift() ?? answering(200, "whole\n"))(response));
      return text(await client.provider.logs({ uid, container: "app" }, new AbortController().signal));
    };
    expect(await read(cutAfter(""), cutAfter(""))).toBe("whole\n");
    await expect(read(cutAfter(""), cutAfter(""), cutAfter(""))).rejects.toThrow("cut short");
    await expect(read(cutAfter("wh"))).rejects.toThrow("cut short");
  });

  test("a delete is repeated until the job has stopped, across a restart", async (context) => {
    const client = await rig(context);
    const { site } = client;
    const pod = podOf();
    await client.submit(pod);
    site.states.set(pod.metadata.uid, { app: running });
    await client.reach(pod, "Running");
    site.faults.set("/delete", answering(503));
    await client.provider.delete(pod.metadata.uid);
    await client.open();
    site.faults.set("/delete", answering(200));
    await client.polls(4);
    expect(client.statusOf(pod).phase).toBe("Running");
    site.faults.clear();
    await client.reach(pod, "Failed");
    expect(site.states.size).toBe(0);
  });

  test("enforces the deadline, and refuses or warns of what an upstream site cannot do", async (context) => {
    const { site, provider, submit, reach, events } = await rig(context);
    const pod = podOf(["app"], { activeDeadlineSeconds: 1, restartPolicy: "OnFailure" });
    await submit(pod);
    expect(await reach(pod, "Failed")).toMatchObject({ reason: "DeadlineExceeded" });
    expect(site.states.size).toBe(0);
    expect(events).toMatchObject([
      { reason: "UnsupportedField", message: expect.stringContaining("spec.restartPolicy") },
    ]);
    const withSidecar = podOf(["app"], {
      initContainers: [{ name: "proxy", image: "busybox", restartPolicy: "Always" }],
    });
    expect(await provider.create({ pod: withSidecar })).toMatchObject({
      refusals: [{ field: "spec.initContainers[0].restartPolicy" }],
    });
    await expect(provider.connect(pod.metadata.uid, 80)).rejects.toMatchObject({ kind: "unsupported" });
  });
});
