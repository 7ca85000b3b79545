import { readdir, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { syncPath, unlessMissing } from "@podferry/system/files";

/** Far longer than a create can be in flight, or a caller's cache be stale. */
const KEPT_MS = 7 * 24 * 3_600_000;
const PRUNE_EVERY_MS = 3_600_000;

/** The UIDs that must never run here: one empty file each. */
export class Tombstones {
  #prunedAtMs = 0;

  constructor(private readonly dir: string) {}

  async has(uid: string): Promise<boolean> {
    return (await unlessMissing(stat(join(this.dir, uid)))) !== undefined;
  }

  async add(uid: string): Promise<void> {
    await writeFile(join(this.dir, uid), "", { mode: 0o600 });
    await syncPath(this.dir);
    if (Date.now() - this.#prunedAtMs > PRUNE_EVERY_MS) await this.#prune();
  }

  async #prune(): Promise<void> {
    this.#prunedAtMs = Date.now();
    for (const name of await readdir(this.dir)) {
      const path = join(this.dir, name);
      const stats = await unlessMissing(stat(path));
      if (stats && this.#prunedAtMs - stats.mtimeMs > KEPT_MS) await rm(path, { force: true });
    }
  }
}
