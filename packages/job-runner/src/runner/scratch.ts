import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { FileOwner, findIdMap } from "@podferry/backend-local/runtime";
import { ownArchitecture } from "@podferry/launcher";
import { launcherBesideRunner } from "../launcher-file.ts";
import { originalOf } from "../protocol/job-directory.ts";

// The shell outlives a runner that is killed, whose end closes the pipe. Secret volumes must not stay on the node.
const REMOVE_AFTER_RUNNER = `
trap '' TERM INT HUP
uids=
{
  while read -r uid <&3; do [ -n "$uid" ] || exit; uids="$uids $uid"; done
  sleep 1
  node=$2 runner=$3
  remove() {
    chmod -R u+rwx "$@"; rm -rf "$@"
    for left; do [ ! -d "$left" ] || "$node" "$runner" remove "$left"; done
  }
  for uid in $uids; do for left in /dev/shm/podferry-*-"$uid" "\${TMPDIR:-/tmp}/podferry-roots-$uid"; do
    [ ! -e "$left" ] || remove "$left"
  done; done
  remove "$1"
} &`;

/**
 * A private directory on the compute node, for the engine's journal, volumes and sockets. A shared file system would be
 * slow, and holds neither pipes nor overlays.
 */
export function makeScratchDir(configured: string | undefined): string {
  const parent = configured ?? process.env._CONDOR_SCRATCH_DIR ?? tmpdir();
  mkdirSync(parent, { recursive: true });
  return mkdtempSync(join(parent, "podferry-"));
}

/** `add` names a pod, and `dismiss` says that the runner has cleaned up by itself. */
export function removeIfKilled(scratchDir: string): { add(uid: string): void; dismiss(): void } {
  const watcher = spawn(
    "sh",
    ["-c", REMOVE_AFTER_RUNNER, "sh", scratchDir, ...[process.execPath, process.argv[1] ?? ""].map(originalOf)],
    {
      cwd: "/",
      detached: true,
      // Not its stdin, which Node closes as soon as the outer shell has exited.
      stdio: ["ignore", "ignore", "ignore", "pipe"],
    },
  );
  watcher.on("error", () => {});
  const pipe = watcher.stdio[3] as Writable | null;
  pipe?.on("error", () => {});
  return { add: (uid) => pipe?.write(`${uid}\n`), dismiss: () => pipe?.write("\n") };
}

/** For what containers wrote under subordinate ids. */
export function removeAsOwner(dir: string): Promise<void> {
  return new FileOwner(launcherBesideRunner(ownArchitecture()), findIdMap()).remove(dir);
}
