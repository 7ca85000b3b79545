import type { Capabilities, Feature } from "@podferry/core";
import { type Expectation, runnerCapabilities } from "@podferry/job-runner/capabilities";
import type { TransportKind } from "@podferry/job-runner/protocol";
import type { SiteConfig } from "./site.ts";

type Gaps = { [Name in Feature]?: { readonly why: string; readonly action?: "warn" } };

function gapsOf(why: string, features: readonly Feature[]): Gaps {
  return Object.fromEntries(features.map((feature) => [feature, { why, action: "warn" }]));
}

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
    ...(hasRemoteExec ? {} : gapsOf(noWayIn, ["exec", "attach", "portForward"])),
    ...(transport === "transfer" ? gapsOf(noFiles, ["stats"]) : {}),
    ...(transport === "transfer" && !hasRemoteExec
      ? gapsOf(`${noFiles}, and ${noWayIn}`, ["liveLogs", "liveVolumes", "podUpdates", "readinessGates"])
      : {}),
  };
  return {
    ...runner,
    supports: runner.supports.filter((feature) => !(feature in gaps)),
    gaps: { ...runner.gaps, ...gaps },
  };
}
