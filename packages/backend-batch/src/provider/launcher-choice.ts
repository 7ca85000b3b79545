import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { type BackendContext, messageOf, ProviderError, SetupError, writeFileAtomically } from "@podferry/core";
import { FORMAT_VERSION, type LaunchOptions, parseVersioned } from "@podferry/job-runner/protocol";
import type { Provisioned } from "../provision/provisioned.ts";
import { type SiteConfig, trustsPods } from "./site.ts";

type Launcher = LaunchOptions["launcher"];

interface LauncherChoice {
  /** The best that is known now. */
  current(): Launcher;
  settled(): Promise<Launcher>;
}

/** `auto` depends on the site. The answer is kept, so that a start during an outage still knows its capabilities. */
export async function chooseLauncher(
  { launcher }: SiteConfig,
  context: BackendContext,
  provision: () => Promise<Provisioned>,
): Promise<LauncherChoice> {
  if (launcher === "plain" && !trustsPods(context)) {
    throw new SetupError(
      "backend.launcher: plain would let other people's pods do all that the site's account can",
      "use the apptainer or bubblewrap launcher, or set security.trustPods",
    );
  }
  if (launcher !== "auto") return { current: () => launcher, settled: async () => launcher };

  const dir = join(context.stateDir, "backend");
  const path = join(dir, "site.json");
  const kept = await readFile(path, "utf8").catch(() => undefined);
  let known = kept === undefined ? undefined : (parseVersioned(kept, path).launcher as Launcher);
  const ask = async (): Promise<Launcher> => {
    const site = await provision().catch((cause) => {
      throw new ProviderError("unavailable", messageOf(cause), { cause });
    });
    const found = site.hasApptainer ? "apptainer" : "host";
    if (found === known) return found;
    known = found;
    await mkdir(dir, { recursive: true });
    await writeFileAtomically(path, JSON.stringify({ version: FORMAT_VERSION, launcher: found }), { sync: false });
    return found;
  };
  // A failure shows in `health`.
  const asking = ask().catch(() => {});
  if (known === undefined) await asking;
  return { current: () => known ?? "apptainer", settled: async () => known ?? ask() };
}
