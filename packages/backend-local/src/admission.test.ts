import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { admitLocally } from "./admission.ts";

function podWith(container, spec = {}) {
  const containers = [{ name: "app", command: ["true"], ...container }];
  return { metadata: { name: "web", namespace: "team", uid: "1" }, spec: { containers, ...spec } };
}

async function refusals(pod, others = [], launcher = "bubblewrap", sharesNetwork = true) {
  return (await admitLocally(pod, others, launcher, sharesNetwork)).refusals.map(
    ({ field, message }) => `${field}: ${message}`,
  );
}

test.each([
  ["TCP", () => createServer().listen(0, "127.0.0.1")],
  ["UDP", () => createSocket("udp4").bind(0, "127.0.0.1")],
])("a %s port that a process or a pod holds is refused", async (protocol, listen) => {
  const holder = listen();
  await once(holder, "listening");
  const pod = podWith({ ports: [{ containerPort: holder.address().port, protocol }] });
  expect(await refusals(pod)).toEqual([expect.stringMatching(/ports\[0\].containerPort: .* by another process/)]);
  await once(holder.close(), "close");
  expect(await refusals(pod, [pod])).toEqual([expect.stringContaining("by pod team/web")]);
  expect(await refusals(pod)).toEqual([]);
});

test("a host port must be the container's", async () => {
  const pod = podWith({ ports: [{ containerPort: 20_001, hostPort: 20_002 }] });
  expect(await refusals(pod)).toContainEqual(expect.stringContaining("ports[0].hostPort: ports are not mapped"));
});

test("in networks of their own, pods collide only in host ports", async () => {
  const own = (pod, others) => refusals(pod, others, "native", false);
  const web = podWith({ ports: [{ containerPort: 80 }] });
  const published = podWith({ ports: [{ containerPort: 80, hostPort: 20_003 }] });
  expect([await own(web, [web]), await own(published, [web])]).toEqual([[], []]);
  expect(await own(published, [published])).toEqual([expect.stringMatching(/hostPort: port 20003 is in use by pod/)]);
});

test("a command is needed unless the image is used", async () => {
  const pod = podWith({ command: undefined });
  expect(await refusals(pod)).toEqual([expect.stringContaining("spec.containers[0].command")]);
  expect(await refusals(pod, [], "apptainer")).toEqual([]);
});

test("hostPID needs the plain launcher", async () => {
  const pod = podWith({}, { hostPID: true });
  expect([await refusals(pod), await refusals(pod, [], "plain")]).toEqual([[expect.stringContaining("hostPID")], []]);
});
