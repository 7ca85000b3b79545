import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { busyboxLayer, type Entry, file, type PackedLayer, pushImage, sha256, startLab, tarOf } from "@podferry/lab";
import { PODFERRY_MAIN } from "./run-command.ts";

const NODE = "usr/local/bin/node";
const DIST = "opt/podferry/apps/cli/dist";

const copy = (from: string, to: string): Entry => file(to, readFileSync(from), { mode: 0o755 });

async function uncompressed(entries: readonly Entry[]): Promise<PackedLayer> {
  const blob = await tarOf(entries);
  return { blob, diffId: sha256(blob), mediaType: "application/vnd.oci.image.layer.v1.tar" };
}

async function push(): Promise<string> {
  const lab = await startLab("images");
  const flock = execFileSync("sh", ["-c", "command -v flock"], { encoding: "utf8" }).trim();
  const libraries = new Set(
    execFileSync("ldd", [process.execPath, flock], { encoding: "utf8" }).match(/(?<=\s)\/\S+(?= \()/g),
  );
  const node = [
    copy(process.execPath, NODE),
    copy(flock, "usr/local/bin/flock"),
    ...[...libraries].map((path) => copy(path, path.slice(1))),
  ];
  const dist = dirname(PODFERRY_MAIN);
  const files = readdirSync(dist).filter((name) => statSync(join(dist, name)).isFile());
  const own = await uncompressed([
    copy(join(dist, "../../../package.json"), "opt/podferry/package.json"),
    ...files.map((name) => copy(join(dist, name), `${DIST}/${name}`)),
  ]);
  const layers = [await busyboxLayer(lab("LAB_BUSYBOX_DIR")), await uncompressed(node), own];
  const config = {
    Entrypoint: [`/${NODE}`, `/${DIST}/main.js`],
    Env: ["PATH=/usr/local/bin:/usr/bin:/bin"],
    User: "1000:1000",
  };
  return (await pushImage(lab("LAB_REGISTRY"), `lab/podferry:${own.diffId.slice(-12)}`, { layers, config })).name;
}

let pushed: Promise<string> | undefined;

/** The name of an image in the lab's registry that holds this build of podferry, with this machine's Node.js. */
export function podferryImage(): Promise<string> {
  pushed ??= push();
  return pushed;
}
