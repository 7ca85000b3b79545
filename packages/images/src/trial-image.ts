/** The image that `doctor` runs. It is made on the spot, and its one program is podferry's launcher. */
import { readFile } from "node:fs/promises";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { encodePlan } from "@podferry/launcher";
import { imageConfigOf } from "./config.ts";
import type { BlobSource } from "./pull.ts";
import type { Manifest } from "./registry/manifest.ts";
import { sha256 } from "./sha256.ts";

const follow = (plan: string): string[] => ["/launcher", plan, "/dev/null"];

export const TRIAL = {
  image: "podferry.invalid/doctor:1",
  /** Runs until it is stopped. */
  idle: follow("/idle"),
  /** Prints `greeting`. Each can be run once in a container. */
  greet: follow("/greet"),
  greeting: "here\0",
} as const;

export async function trialImage(launcherFile: string): Promise<{ manifest: Manifest; source: BlobSource }> {
  const tar = (await import("tar-stream")).pack();
  const mtime = new Date(0);
  for (const name of ["dev", "etc", "proc", "sys", "tmp", "var", "var/tmp"])
    tar.entry({ name, type: "directory", mtime });
  tar.entry({ name: "launcher", mode: 0o755, mtime }, await readFile(launcherFile));
  tar.entry({ name: "idle", mtime }, encodePlan([["pause"]]));
  tar.entry({ name: "greet", mtime }, encodePlan([["print", "/greeting"]]));
  tar.entry({ name: "greeting", mtime }, "here");
  tar.finalize();
  const layer = await buffer(tar);
  const [hash, imageHash] = [sha256(layer), sha256(`trial ${sha256(layer)}`)];
  return {
    manifest: {
      digest: `sha256:${imageHash}`,
      hash: imageHash,
      config: imageConfigOf({}),
      layers: [{ hash, sizeBytes: layer.length }],
    },
    source: { registry: "podferry.invalid", get: async () => Readable.from([layer]), head: async () => true },
  };
}
