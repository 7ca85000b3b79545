import { type BackendContext, type Pod, SetupError } from "@podferry/core";
import { asksForHostPrograms } from "@podferry/job-runner/capabilities";
import type { JournalEntry } from "../allocation/journal.ts";
import { type Launcher, usesImages } from "../allocation/state.ts";
import { type Site, type SiteConfig, trustsPods } from "./site.ts";

export function requireIsolation({ launcher }: SiteConfig, context: BackendContext): void {
  if (launcher !== "plain" || trustsPods(context)) return;
  throw new SetupError(
    "backend.launcher: plain would let other people's pods do all that the site's account can",
    "choose another launcher, or set security.trustPods",
  );
}

/** `auto` is settled on the compute node. */
export function launcherOf({ config, context }: Pick<Site, "config" | "context">, pod: Pod): Launcher {
  return config.launcher === "auto" && trustsPods(context) && asksForHostPrograms(pod) ? "host" : config.launcher;
}

/** The first release stored none for its jobs, whose runner must be told of one that it has. */
export function formatOneLauncher({ launcher }: SiteConfig, { images }: JournalEntry): Launcher {
  return images ? "apptainer" : usesImages(launcher) ? "host" : launcher;
}
