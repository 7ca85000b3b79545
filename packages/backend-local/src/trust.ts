import { SetupError } from "@podferry/core";
import type { LocalRuntimeOptions } from "./options.ts";

/** Refuses to run other people's pods where nothing would keep them from podferry's credentials. */
export function requireIsolation(
  launcher: LocalRuntimeOptions["launcher"],
  { trusted, root }: { trusted: boolean; root: boolean },
): void {
  if (trusted) return;
  if (launcher === "plain")
    throw new SetupError(
      "the plain launcher isolates nothing, so any pod could read podferry's credentials",
      "choose another backend.launcher, or set security.trustPods to true",
    );
  if (root)
    throw new SetupError(
      "podferry runs as root, so pods would run as root on this machine",
      "run podferry as an ordinary user, or set security.trustPods to true",
    );
}
