import { appendFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { runProgram } from "@podferry/testkit/run-program";
import { pathsUnder } from "./leftovers.ts";

/** `dir` must be on a small file system of its own. */
export async function whileFull(dir: string, meanwhile: () => Promise<void>): Promise<void> {
  const filler = join(dir, "filler");
  // `dd` stops with an error when the disk is full, which is the aim.
  await runProgram("dd", ["if=/dev/zero", `of=${filler}`, "bs=1M"]).catch(() => {});
  try {
    await meanwhile();
  } finally {
    rmSync(filler, { force: true });
  }
}

/** A file system for the state directories, small enough to fill at once. */
export class SmallDisk {
  private constructor(readonly dir: string) {}

  static async mount(dir: string): Promise<SmallDisk> {
    mkdirSync(dir);
    await runProgram("mount", ["-t", "tmpfs", "-o", "size=48m,mode=755", "podferry-faults", dir]);
    return new SmallDisk(dir);
  }

  journals(stateDir = ""): string[] {
    return pathsUnder(join(this.dir, stateDir)).filter((path) => path.endsWith("/journal.jsonl"));
  }

  /** As if the process had died in the middle of a write. */
  tearJournals(stateDir: string): void {
    for (const journal of this.journals(stateDir))
      appendFileSync(journal, '{"type":"exited","container":"a","ending":{"exitC');
  }

  async unmount(): Promise<void> {
    await runProgram("umount", ["--lazy", this.dir]);
  }
}
