import { chmod, readFile } from "node:fs/promises";
import { join } from "node:path";
import { writeFileAtomically } from "@podferry/system/files";

/** podferry's compiled launcher, and a copy of it for containers to mount. */
export class SharedLauncher {
  #copy: Promise<string> | undefined;

  /** `sharedDir` is one that the daemon sees. */
  constructor(
    readonly file: string,
    private readonly sharedDir: string,
  ) {}

  shared(): Promise<string> {
    this.#copy ??= this.#share().catch((error: unknown) => {
      this.#copy = undefined;
      throw error;
    });
    return this.#copy;
  }

  async #share(): Promise<string> {
    const path = join(this.sharedDir, "launcher");
    await writeFileAtomically(path, await readFile(this.file));
    await chmod(path, 0o755);
    return path;
  }
}
