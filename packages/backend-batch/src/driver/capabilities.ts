import type { Capabilities } from "@podferry/core";
import { gapsOf } from "@podferry/core/admission";
import { type Expectation, runnerCapabilities } from "@podferry/job-runner/capabilities";
import type { TransportKind } from "@podferry/job-runner/protocol";
import type { SiteConfig } from "./site.ts";

const WARN = { action: "warn" } as const;

/** What the runner can do, less what the site gives podferry no way to ask of it. */
export function siteCapabilities(
  launch: Expectation,
  transport: TransportKind,
  { reachIn, chirp }: Pick<SiteConfig, "reachIn" | "chirp">,
): Capabilities {
  const runner = runnerCapabilities(launch);
  // Only through chirp can a job without live files say where its runner listens.
  const hasRemoteExec = reachIn && (transport !== "transfer" || chirp !== false);
  const noWayIn = reachIn ? "backend.chirp is off, so podferry cannot find the job's runner" : "backend.reachIn is off";
  const noFiles = "the job's files travel only when it starts and ends";
  const gaps = {
    ...(hasRemoteExec ? {} : gapsOf(["exec", "attach", "portForward"], noWayIn, WARN)),
    ...(transport === "transfer" ? gapsOf(["stats"], noFiles, WARN) : {}),
    ...(transport === "transfer" && !hasRemoteExec
      ? gapsOf(
          ["liveLogs", "liveVolumes", "podUpdates", "readinessGates", "ephemeralContainers"],
          `${noFiles}, and ${noWayIn}`,
          WARN,
        )
      : {}),
  };
  return {
    ...runner,
    supports: runner.supports.filter((feature) => !(feature in gaps)),
    gaps: { ...runner.gaps, ...gaps },
  };
}
