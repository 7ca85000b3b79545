import type { Capabilities, Feature } from "@podferry/core";
import { FEATURES, gapsOf } from "@podferry/core/admission";

/** What the Slurm, HTCondor and Docker plugins have in common. */
const BASICS: readonly Feature[] = ["images", "volumeMounts", "cpuLimit", "memoryLimit", "gpus", "liveLogs"];

export function upstreamCapabilities(declared: readonly Feature[]): Capabilities {
  const supports = [...new Set([...BASICS, ...declared])];
  const why = "the site runs stock interLink; with `podferry serve` there, its backend decides";
  const lacking = (Object.keys(FEATURES) as Feature[]).filter((feature) => !supports.includes(feature));
  return { supports, gaps: gapsOf(lacking, why), podIp: "none" };
}
