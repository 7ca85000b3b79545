import { chmod, constants, type FileHandle, mkdir, open, readlink, realpath, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { errorCode, unlessMissing } from "@podferry/system/files";
import { ConfigError } from "../../engine/resolve/config-error.ts";
import { isWithin, relativeParts } from "../../engine/resolve/paths.ts";

/** Opens without reading, so it needs no right and disturbs no pipe or device. Node has no name for it. */
const O_PATH = 0o10_000_000;

export interface OpenPath {
  /** Where it was when it was opened, without links. */
  readonly path: string;
  /** Leads to it wherever it has been moved since. */
  readonly via: string;
  /** Only on Linux. */
  readonly fd?: number;
}

/** A running container can swap any name in its volumes for a link. So each step starts from the last one's descriptor. */
export class OpenPaths {
  readonly #handles: FileHandle[] = [];

  async open(path: string): Promise<OpenPath> {
    if (process.platform !== "linux") return realpath(path).then((real) => ({ path: real, via: real }));
    // Asked for as a directory, an automount point is mounted.
    const handle = await open(path, O_PATH | constants.O_DIRECTORY).catch(() => open(path, O_PATH));
    this.#handles.push(handle);
    const via = `/proc/self/fd/${handle.fd}`;
    return { path: await readlink(via), via, fd: handle.fd };
  }

  /** With `make`, what is missing is made: as directories with that mode, or the last name as a file. */
  async below(root: OpenPath, subPath: string, make?: number | "file"): Promise<OpenPath> {
    const parts = relativeParts(subPath);
    let reached = root;
    for (const [index, part] of parts.entries()) {
      const next = join(reached.via, part);
      const found = await unlessMissing(this.open(next));
      if (!found && typeof make === "number") await mkdir(next, { mode: make }).catch(unlessExisting);
      if (!found && make === "file" && index === parts.length - 1)
        await writeFile(next, "", { flag: "wx", mode: 0o644 }).catch(unlessExisting);
      reached = found ?? (await this.open(next));
      if (!isWithin(root.path, reached.path))
        throw new ConfigError(`subPath ${JSON.stringify(subPath)} leads out of its volume`);
      if (!found && typeof make === "number") await chmod(reached.via, make);
    }
    return reached;
  }

  async subPath(volume: OpenPath, subPath: string): Promise<OpenPath> {
    return this.below(volume, subPath, (await stat(volume.via)).mode & 0o7777).catch((error: unknown) => {
      const code = errorCode(error);
      throw code ? new ConfigError(`failed to prepare subPath ${JSON.stringify(subPath)}: ${code}`) : error;
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.#handles.splice(0).map((handle) => handle.close()));
  }
}

function unlessExisting(error: unknown): void {
  if (errorCode(error) !== "EEXIST") throw error;
}
