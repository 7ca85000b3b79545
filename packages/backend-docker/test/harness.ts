import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { DEFAULT_SETTINGS, SILENT_LOGGER } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import { applyPodDefaults } from "@podferry/manifest";
import { openBackend } from "@podferry/provider-kit";
import { expect, vi } from "vitest";
import { configSchema } from "../src/config.ts";
import { dockerBackend } from "../src/index.ts";

export const until = (check) => vi.waitFor(check, { timeout: 120_000, interval: 50 });

export const sh = (script, more = {}) => ({
  name: "main",
  image: "busybox:1.36",
  command: ["sh", "-c", script],
  ...more,
});

export const UNTIL_STOPPED = "trap 'exit 0' TERM; sleep 600 & wait";

export function dockerCommand(host) {
  return async (...args) => (await promisify(execFile)("docker", ["--host", host, ...args])).stdout.trim();
}

export async function containersOfPod(host, uid) {
  const ids = await dockerCommand(host)("ps", "-aq", "--no-trunc", "--filter", `label=io.podferry.pod-uid=${uid}`);
  return ids.split("\n").filter(Boolean);
}

/** A provider on a new state directory, which can be closed and opened again. */
export async function openNode(config, settings = {}, parent = tmpdir()) {
  const stateDir = await mkdtemp(join(parent, "podferry-docker-"));
  const lifecycle = { ...DEFAULT_SETTINGS.lifecycle, backoff: { initialSeconds: 1, maxSeconds: 2 } };
  const options = {
    stateDir,
    settings: { ...DEFAULT_SETTINGS, lifecycle, ...settings },
    log: SILENT_LOGGER,
    servesOthers: false,
  };
  const histories = new Map();
  const events = [];
  const record = ({ uid, status }) => histories.set(uid, [...(histories.get(uid) ?? []), status]);
  const statusOf = (uid) => histories.get(uid)?.at(-1);
  const ended = async (uid) => {
    await until(() => expect(statusOf(uid)).toSatisfy((status) => status && isTerminal(status)));
    return statusOf(uid);
  };

  const node = {
    stateDir,
    ended,
    async open() {
      node.provider = await openBackend(dockerBackend, configSchema.parse(config), options);
      node.provider.watch((notice) => {
        if (notice.type === "snapshot") notice.pods.forEach(record);
        if (notice.type === "status") record(notice.pod);
        if (notice.type === "event") events.push(notice.event);
        if (notice.type === "forgotten") histories.delete(notice.uid);
      });
    },

    async create(spec, objects = {}) {
      const uid = randomUUID();
      const defaults = { restartPolicy: "Never", terminationGracePeriodSeconds: 5 };
      const input = {
        pod: applyPodDefaults({ metadata: { name: "pod", uid }, spec: { ...defaults, ...spec } }),
        ...objects,
      };
      const target = (container = "main") => ({ uid, container });
      const bytes = async (request = {}) => {
        const chunks = [];
        for await (const chunk of await node.provider.logs({ ...target(), ...request }, new AbortController().signal))
          chunks.push(chunk);
        return Buffer.concat(chunks);
      };
      const pod = {
        uid,
        target,
        bytes,
        result: await node.provider.create(input),
        status: () => statusOf(uid),
        history: () => histories.get(uid),
        events: () => events.filter((event) => event.uid === uid),
        reaches: (status) => until(() => expect(statusOf(uid)).toMatchObject(status)).then(() => pod),
        ended: () => ended(uid),
        logs: async (request) => (await bytes(request)).toString(),
        prints: (line) => until(async () => expect(await pod.logs()).toContain(line)).then(() => pod),
        async exec(script, container) {
          const session = await node.provider.exec(target(container), ["sh", "-c", script], {
            stdin: false,
            tty: false,
          });
          return (await Promise.all([text(session.stdout), text(session.stderr), session.exitCode]))[0];
        },
      };
      return pod;
    },

    /** What the container `main` printed, in a pod that must succeed. */
    async output(spec, objects) {
      const pod = await node.create(spec, objects);
      expect(pod.result).toEqual({ outcome: "accepted" });
      const status = await pod.ended();
      const output = await pod.logs().catch(String);
      expect(status.phase, output + JSON.stringify(status.containerStatuses)).toBe("Succeeded");
      return output;
    },

    async dispose() {
      await Promise.all(
        [...histories.keys()].map(async (uid) => {
          await node.provider.delete(uid, { gracePeriodSeconds: 0 });
          await ended(uid);
          await node.provider.forget(uid);
        }),
      );
      await node.provider.close();
      await rm(stateDir, { recursive: true });
    },
  };
  await node.open();
  return node;
}
