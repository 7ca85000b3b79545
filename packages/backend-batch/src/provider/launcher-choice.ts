import { type BackendContext, type Pod, SetupError } from "@podferry/core";
import { asksForHostPrograms } from "@podferry/job-runner/capabilities";
import type { LaunchOptions } from "@podferry/job-runner/protocol";
import type { PodFacts } from "./pod-facts.ts";
import { type Site, type SiteConfig, trustsPods } from "./site.ts";

type Launcher = LaunchOptions["launcher"];

export function requireIsolation({ launcher }: SiteConfig, context: BackendContext): void {
  if (launcher !== "plain" || trustsPods(context)) return;
  throw new SetupError(
    "backend.launcher: plain would let other people's pods do all that the site's account can",
    "choose another launcher, or set security.trustPods",
  );
}

/** Its runner knows only SIFs, and must be told of launchers that it has. */
export function isFormatOneJob({ submitBegan, launcher }: Partial<PodFacts>): boolean {
  return submitBegan === true && launcher === undefined;
}

/** A job keeps the launcher that it was submitted with. `auto` is settled on the compute node. */
export function launcherOf(
  { config, context }: Pick<Site, "config" | "context">,
  pod: Pod,
  facts: Partial<PodFacts> = {},
): Launcher {
  if (facts.launcher) return facts.launcher;
  if (isFormatOneJob(facts)) return facts.images ? "apptainer" : usesImages(config.launcher) ? "host" : config.launcher;
  return config.launcher === "auto" && trustsPods(context) && asksForHostPrograms(pod) ? "host" : config.launcher;
}

export function usesImages(launcher: Launcher): boolean {
  return launcher === "auto" || launcher === "native" || launcher === "apptainer";
}
