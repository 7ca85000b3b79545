import type { Capabilities } from "@podferry/core";
import { siteCapabilities } from "./provider/capabilities.ts";
import { routeOf, type SiteConfig } from "./provider/site.ts";

/** What a backend with this config declares, at a site that grants no subordinate ids. */
export function batchCapabilities(scheduler: "slurm" | "htcondor", config: SiteConfig): Capabilities {
  return siteCapabilities({ launcher: config.launcher, trusted: false }, routeOf(scheduler, config), config);
}
