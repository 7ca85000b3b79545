import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { text } from "node:stream/consumers";
import { DEFAULT_SETTINGS, isTerminal, openBackend, SILENT_LOGGER } from "@podferry/core";
import { applyPodDefaults } from "@podferry/core/manifest";
import { expect, vi } from "vitest";
import { htcondorBackend, slurmBackend } from "../../src/index.ts";
import { labSite } from "./lab-site.ts";

/** A provider on one of the lab's schedulers, with ways to follow its pods. */
export async function podRuns(name, settings) {
  const site = await labSite(name, { queryIntervalSeconds: 1, ...settings });
  const stateDir = await mkdtemp(`${tmpdir()}/podferry-state-`);
  const options = { stateDir, settings: DEFAULT_SETTINGS, log: SILENT_LOGGER, servesOthers: false };
  const provider = await openBackend(name === "slurm" ? slurmBackend : htcondorBackend, site.config, options);
  const reports = new Map();
  provider.watch((notice) => notice.type === "status" && reports.set(notice.pod.uid, notice.pod));
  const until = (uid, isReached) =>
    vi.waitFor(
      () => {
        expect(reports.get(uid)).toSatisfy((report) => report && (isReached(report) || isTerminal(report.status)));
        return reports.get(uid);
      },
      { timeout: 150_000, interval: 100 },
    );
  return {
    ...site,
    provider,
    until,
    ended: async (uid) => (await until(uid, () => false)).status,
    log: async (uid) => text(await provider.logs({ uid, container: "app" }, new AbortController().signal)),
    async create(container, annotations) {
      const spec = { restartPolicy: "Never", containers: [{ name: "app", image: "busybox", ...container }] };
      const pod = applyPodDefaults({ metadata: { name: "pod", annotations }, spec });
      return { uid: pod.metadata.uid, ...(await provider.create({ pod })) };
    },
    async close() {
      for (const uid of reports.keys()) await provider.delete(uid, { gracePeriodSeconds: 0 });
      for (const uid of reports.keys()) await until(uid, () => false).then(() => provider.forget(uid));
      await provider.close();
      await Promise.all([site.close(), rm(stateDir, { recursive: true })]);
    },
  };
}
