import type { Stats } from "node:fs";
import { mkdir, realpath, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { unlessMissing } from "@podferry/system/files";
import type { Volume } from "../../contracts/index.ts";
import { ConfigError } from "../../engine/resolve/config-error.ts";
import { isWithin } from "../../engine/resolve/paths.ts";
import type { OpenPath, OpenPaths } from "./open-paths.ts";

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

export interface HostSource extends OpenPath {
  /** Whether some pod may write to a directory on the way to it. */
  readonly isContested: boolean;
}

/** Those that lie in no other. One inside another may by now be a link that a pod has made. */
function outermost(paths: readonly string[]): string[] {
  return paths.filter((path) => !paths.some((other) => isWithin(other, path) && !isWithin(path, other)));
}

/** Admission went by the name. Here links are followed, so that one inside an allowed directory cannot lead out of it. */
export async function openHostPath(
  paths: OpenPaths,
  { path, type = "" }: NonNullable<Volume["hostPath"]>,
  allowed: readonly string[],
): Promise<HostSource> {
  const real = await resolved(path);
  const root = outermost(await Promise.all(outermost(allowed).map(resolved))).find((dir) => isWithin(dir, real));
  if (!root) throw new ConfigError(`${path} links to a place outside security.allowedHostPaths`);
  const make = type === "FileOrCreate" ? "file" : type === "DirectoryOrCreate" || type === "" ? 0o755 : undefined;
  if (!(await unlessMissing(stat(root)))) {
    if (make === "file" && root === real) await writeFile(root, "", { flag: "wx", mode: 0o644 });
    else if (typeof make === "number") await mkdir(root, { recursive: true, mode: make });
  }
  const opened = await unlessMissing(paths.open(root).then((dir) => paths.below(dir, relative(root, real), make)));
  const [name, test] = KINDS.get(type.replace("OrCreate", "")) ?? ["file or directory", () => true];
  if (!opened || !test(await stat(opened.via)))
    throw new ConfigError(`hostPath type check failed: ${path} is not a ${name}`);
  return { ...opened, isContested: root !== real && root !== "/" };
}

/** Nothing if it does not exist. `shared` is all that pods may write to, and one of those may hold the claim. */
export async function openClaim(
  paths: OpenPaths,
  path: string,
  shared: readonly string[],
): Promise<HostSource | undefined> {
  const root = outermost(shared.filter((dir) => dir !== "/")).find((dir) => isWithin(dir, path)) ?? path;
  const subPath = relative(root, path);
  const opened = await unlessMissing(paths.open(root).then((dir) => paths.below(dir, subPath)));
  return opened && { ...opened, isContested: subPath !== "" };
}
