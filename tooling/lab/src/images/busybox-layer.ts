import { readFile } from "node:fs/promises";
import { gzipLayer, type PackedLayer } from "./layer.ts";

/** The files of `busybox:1.36`, as a base. `directory` is `LAB_BUSYBOX_DIR`. */
export async function busyboxLayer(directory: string): Promise<PackedLayer> {
  return gzipLayer(await readFile(`${directory}.tar`));
}
