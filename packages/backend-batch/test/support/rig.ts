import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { DEFAULT_SETTINGS, SILENT_LOGGER } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import { applyPodDefaults } from "@podferry/manifest";
import { openBackend } from "@podferry/provider-kit";
import { vi } from "vitest";
import { BACKENDS } from "./lab-backend.ts";

export const eventually = (check) => vi.waitFor(check, { timeout: 120_000, interval: 100 });

export const shell = (name, script, more = {}) => ({
  name,
  image: "busybox:1.36",
  command: ["sh", "-c", script],
  ...more,
});

export function podOf(spec, metadata = {}) {
  const whole = typeof spec === "string" ? { containers: [shell("app", spec)] } : spec;
  return applyPodDefaults({ metadata: { name: "pod", ...metadata }, spec: { restartPolicy: "Never", ...whole } });
}

/** A provider on a state directory of its own, with all that it has said. */
export async function openRig(
  name,
  raw,
  { settings = {}, stateDir = mkdtempSync(join(tmpdir(), "batch-test-")) } = {},
) {
  const backend = BACKENDS[name];
  const reports = new Map();
  const events = [];
  const warnings = [];
  const log = { ...SILENT_LOGGER, warn: (fields, message) => warnings.push({ ...fields, message }) };
  const rig = {
    provider: undefined,
    config: backend.configSchema.parse(raw),
    stateDir,
    warnings,
    async open() {
      const options = { stateDir, settings: { ...DEFAULT_SETTINGS, ...settings }, log, servesOthers: false };
      rig.provider = await openBackend(backend, rig.config, options);
      reports.clear();
      rig.provider.watch((notice) => {
        for (const report of notice.pods ?? (notice.pod ? [notice.pod] : [])) reports.set(report.uid, report);
        if (notice.type === "event") events.push(notice.event);
        if (notice.type === "forgotten") reports.delete(notice.uid);
      });
    },
    async create(spec, { metadata, ...objects } = {}) {
      const pod = podOf(spec, metadata);
      const result = await rig.provider.create({ pod, ...objects });
      if (result.outcome !== "accepted") throw new Error(JSON.stringify(result));
      return pod.metadata.uid;
    },
    report: (uid) => reports.get(uid),
    events: (uid) => events.filter((event) => event.uid === uid),
    when: (uid, isAwaited) =>
      eventually(() => {
        const report = reports.get(uid);
        if (!isAwaited(report)) throw new Error(`still ${JSON.stringify({ report, warnings })}`);
        return report;
      }),
    running: (uid) => rig.when(uid, ({ status }) => status.phase === "Running"),
    ended: async (uid) => (await rig.when(uid, ({ status }) => isTerminal(status))).status,
    logs: async (uid, container = "app", options = {}) =>
      text(await rig.provider.logs({ uid, container, ...options }, new AbortController().signal)),
    async exec(uid, command, container = "app") {
      const session = await rig.provider.exec({ uid, container }, command, { stdin: false, tty: false });
      const [stdout, stderr, exitCode] = await Promise.all([
        text(session.stdout),
        text(session.stderr),
        session.exitCode,
      ]);
      return { stdout, stderr, exitCode };
    },
    async close() {
      const remove = async (uid) => {
        await rig.provider.delete(uid, { gracePeriodSeconds: 0 });
        await rig.ended(uid);
        await eventually(() => rig.provider.forget(uid));
      };
      await Promise.all([...reports.keys()].map(remove)).finally(() => rig.provider.close());
      await rm(stateDir, { recursive: true });
    },
  };
  await rig.open();
  return rig;
}
