import type { Capabilities } from "@podferry/core";
import { siteCapabilities } from "./driver/capabilities.ts";
import { type SiteConfig, transportKindOf } from "./driver/site.ts";

/** What a backend with this config declares, at a site that grants no subordinate ids. */
export function batchCapabilities(scheduler: "slurm" | "htcondor", config: SiteConfig): Capabilities {
  return siteCapabilities({ launcher: config.launcher, trusted: false }, transportKindOf(scheduler, config), config);
}
