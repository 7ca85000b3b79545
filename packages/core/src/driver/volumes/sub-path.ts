import { chmod, lstat, mkdir, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { unlessMissing } from "@podferry/system/files";
import { ConfigError } from "../../engine/resolve/config-error.ts";
import { isWithin, relativeParts } from "../../engine/resolve/paths.ts";

/** Makes what is missing of the path as directories. An earlier container may have planted links, so each step is checked. */
export async function resolveSubPath(volumeDir: string, subPath: string): Promise<string> {
  const root = await realpath(volumeDir);
  const { mode } = await stat(root);
  let reached = root;
  for (const part of relativeParts(subPath)) {
    const next = join(reached, part);
    if (!(await unlessMissing(lstat(next)))) {
      await mkdir(next, { recursive: true });
      await chmod(next, mode & 0o7777);
    }
    reached = await realpath(next);
    if (!isWithin(root, reached)) throw new ConfigError(`subPath ${JSON.stringify(subPath)} leads out of its volume`);
  }
  return reached;
}
