import type { Stats } from "node:fs";
import { mkdir, realpath, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { unlessMissing } from "@podferry/system/files";
import type { Volume } from "../../contracts/index.ts";
import { ConfigError } from "../../engine/resolve/config-error.ts";
import { isWithin } from "../../engine/resolve/paths.ts";

const KINDS = new Map<string, readonly [name: string, test: (stats: Stats) => boolean]>([
  ["Directory", ["directory", (stats) => stats.isDirectory()]],
  ["File", ["file", (stats) => stats.isFile()]],
  ["Socket", ["socket file", (stats) => stats.isSocket()]],
  ["CharDevice", ["character device", (stats) => stats.isCharacterDevice()]],
  ["BlockDevice", ["block device", (stats) => stats.isBlockDevice()]],
]);

/** Follows links as far as the path exists. */
async function resolved(path: string): Promise<string> {
  return (await unlessMissing(realpath(path))) ?? join(await resolved(dirname(path)), basename(path));
}

/** Admission went by the name. Here links are followed, so that one inside an allowed directory cannot lead out of it. */
export async function prepareHostPath(
  { path, type = "" }: NonNullable<Volume["hostPath"]>,
  allowed: readonly string[],
): Promise<string> {
  const real = await resolved(path);
  const roots = await Promise.all(allowed.map(resolved));
  if (!roots.some((root) => isWithin(root, real)))
    throw new ConfigError(`${path} links to a place outside security.allowedHostPaths`);
  if (!(await unlessMissing(stat(real)))) {
    if (type === "FileOrCreate") await writeFile(real, "", { flag: "wx", mode: 0o644 });
    else if (type === "DirectoryOrCreate" || type === "") await mkdir(real, { recursive: true, mode: 0o755 });
  }
  const stats = await unlessMissing(stat(real));
  const [name, test] = KINDS.get(type.replace("OrCreate", "")) ?? ["file or directory", () => true];
  if (!stats || !test(stats)) throw new ConfigError(`hostPath type check failed: ${path} is not a ${name}`);
  return real;
}
