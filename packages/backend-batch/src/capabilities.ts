import type { Capabilities } from "@podferry/core";
import { siteCapabilities } from "./provider/capabilities.ts";
import { routeOf, type SiteConfig } from "./provider/site.ts";

/** What a backend with this config declares, if `launcher: auto` finds Apptainer. */
export function batchCapabilities(scheduler: "slurm" | "htcondor", config: SiteConfig): Capabilities {
  const launcher = config.launcher === "auto" ? "apptainer" : config.launcher;
  return siteCapabilities({ launcher, trusted: false }, routeOf(scheduler, config), config);
}
