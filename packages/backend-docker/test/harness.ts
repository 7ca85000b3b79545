import { buffer } from "node:stream/consumers";
import { DEFAULT_SETTINGS } from "@podferry/core";
import { eventually, shell } from "@podferry/testkit";
import { runProgram } from "@podferry/testkit/run-program";
import { defaultedPod, TestProvider } from "@podferry/testkit/test-provider";
import { expect } from "vitest";
import { dockerBackend } from "../src/index.ts";

export const sh = (script, more) => shell("main", script, more);

export const UNTIL_STOPPED = "trap 'exit 0' TERM; sleep 600 & wait";

export function dockerCommand(host) {
  return async (...args) => (await runProgram("docker", ["--host", host, ...args])).trim();
}

export async function containersOfPod(host, uid) {
  const ids = await dockerCommand(host)("ps", "-aq", "--no-trunc", "--filter", `label=io.podferry.pod-uid=${uid}`);
  return ids.split("\n").filter(Boolean);
}

export function openNode(config, settings = {}, stateDir = undefined) {
  const lifecycle = { ...DEFAULT_SETTINGS.lifecycle, backoff: { initialSeconds: 1, maxSeconds: 2 } };
  return TestProvider.open(dockerBackend, config, { stateDir, settings: { lifecycle, ...settings } });
}

/** Creates a pod, which may be refused, and returns the node's calls bound to it and its container `main`. */
export async function createPod(node, spec, objects = {}) {
  const input = { pod: defaultedPod({ terminationGracePeriodSeconds: 5, ...spec }), ...objects };
  const { uid } = input.pod.metadata;
  const target = () => ({ uid, container: "main" });
  const pod = {
    uid,
    target,
    result: await node.provider.create(input),
    status: () => node.report(uid)?.status,
    history: () => node.statuses(uid),
    events: () => node.events(uid),
    ended: () => node.ended(uid),
    reaches: (status) => eventually(() => expect(pod.status()).toMatchObject(status)).then(() => pod),
    bytes: async () => buffer(await node.provider.logs(target(), new AbortController().signal)),
    logs: (options) => node.logs(uid, "main", options),
    prints: (line) => eventually(async () => expect(await pod.logs()).toContain(line)).then(() => pod),
    exec: async (script) => (await node.exec(uid, ["sh", "-c", script], "main")).stdout,
  };
  return pod;
}

/** What the container `main` printed, in a pod that must succeed. */
export async function outputOf(node, spec, objects) {
  const pod = await createPod(node, spec, objects);
  expect(pod.result).toEqual({ outcome: "accepted" });
  const status = await pod.ended();
  const output = await pod.logs().catch(String);
  expect(status.phase, output + JSON.stringify(status.containerStatuses)).toBe("Succeeded");
  return output;
}
