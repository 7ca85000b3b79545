/** The first release kept no record of a run. One that was killed left only its backend's state, with one pod in it. */
import { statSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import type { Logger, Pod, PodReport } from "@podferry/core";
import { applyPodDefaults } from "@podferry/manifest";
import { reportsIn } from "@podferry/provider-kit";
import { errorCode, readTextIfPresent } from "@podferry/system/files";
import { parseJson } from "@podferry/system/json";
import type { Config } from "../config/load.ts";
import { defineRun } from "./define-run.ts";
import type { Change } from "./record.ts";
import { DEFINITION_FILE, type RunDir } from "./run-dir.ts";
import { openProvider } from "./supervisor.ts";

interface Marker {
  readonly version?: number;
  readonly host?: string;
  readonly pid?: number;
  readonly backend?: string;
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

/** Enough of it to show, and to find its logs. */
function podOf({ uid, name, namespace, status }: PodReport): Pod {
  const [initContainers, containers = []] = [status.initContainerStatuses, status.containerStatuses].map((statuses) =>
    statuses?.map(({ name, image }) => ({ name, image })),
  );
  return applyPodDefaults({ metadata: { uid, name, namespace }, spec: { initContainers, containers } });
}

/** Makes it a run of today's format, if it is one of the first release's that has died and `config` has its backend. */
export async function migrateRun(dir: RunDir, config: Config, log: Logger): Promise<void> {
  const read = (name: string): Marker => parseJson(readTextIfPresent(join(dir.path, name)) ?? "") ?? {};
  const { version, host, pid = 0 } = read(DEFINITION_FILE);
  if (version !== 1 || host !== hostname() || isAlive(pid) || read("owner.json").backend !== config.backend.name)
    return;
  const createdAtMs = Math.round(statSync(join(dir.path, DEFINITION_FILE)).mtimeMs);
  const provider = await openProvider(dir, config, {}, log);
  try {
    const reports: PodReport[] = [];
    provider.watch((snapshot) => reports.push(...reportsIn(snapshot)))();
    if (reports.length === 0) return await dir.remove();
    await dir.append(
      reports.map(
        ({ uid, name }, number): Change => ({ pod: uid, set: { uid, name, number, workload: number, createdAtMs } }),
      ),
    );
    const files = { pods: reports.map((it) => ({ pod: podOf(it) })), services: [], configMaps: [], secrets: [] };
    await defineRun(dir, config, files, { claims: {}, createdAtMs });
  } finally {
    await provider.close();
  }
}
