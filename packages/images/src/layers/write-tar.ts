import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { type Header, type Pack, pack } from "tar-stream";
import type { Changes } from "./changes.ts";
import type { Attributes } from "./entry.ts";
import { readLayer } from "./read-layer.ts";
import type { Leaf } from "./tree.ts";

/** `root`: with one id, a file of any other owner could not be read or changed. */
export type Owners = "root" | "real";

type NewHeader = Parameters<Pack["entry"]>[0];

/** Most files are small, and a stream or a write for each would cost more than its content. */
const BATCH_BYTES = 2 ** 20;
/** Subordinate ids reach this far. A higher owner becomes it. */
const NOBODY = 65_534;
/** tar-stream takes a mode of 0 for none, and drops the bits above the permissions. */
const NOT_ZERO = 0o1_000_000;

function headerOf(name: string, { mode, uid, gid, mtimeMs }: Attributes, owners: Owners): NewHeader {
  const owner = (id: number): number => (owners === "root" ? 0 : id >= 0 && id < NOBODY ? id : NOBODY);
  return { name, mode: mode | NOT_ZERO, uid: owner(uid), gid: owner(gid), mtime: new Date(mtimeMs) };
}

function add(tar: Pack, header: NewHeader, content: Buffer = Buffer.alloc(0)): Promise<void> {
  return new Promise((resolve, reject) => {
    tar.entry(header, content, (error) => (error ? reject(error) : resolve())).on("error", reject);
  });
}

async function* batched(source: AsyncIterable<unknown>): AsyncGenerator<Buffer> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of source as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes <= BATCH_BYTES) continue;
    yield Buffer.concat(chunks.splice(0));
    bytes = 0;
  }
  if (bytes > 0) yield Buffer.concat(chunks);
}

async function writeChanges(tar: Pack, changes: Changes, layerFiles: readonly string[], owners: Owners): Promise<void> {
  async function addLeaf(leaf: Leaf, content?: AsyncIterable<Uint8Array>): Promise<void> {
    const { entry } = leaf;
    const [name = "", ...links] = changes.leaves.get(leaf) ?? [];
    const header = headerOf(name, entry, owners);
    if (content && entry.size > BATCH_BYTES) await pipeline(content, tar.entry({ ...header, size: entry.size }));
    else if (content) for await (const whole of batched(content)) await add(tar, header, whole);
    else await add(tar, { ...header, type: entry.type as Header["type"], linkname: entry.target });
    for (const link of links) await add(tar, { ...header, name: link, type: "link", linkname: name });
  }

  const wanted = layerFiles.map(() => new Map<number, Leaf>());
  for (const leaf of changes.leaves.keys()) {
    if (leaf.entry.size === 0) await addLeaf(leaf);
    else wanted[leaf.layer]?.set(leaf.index, leaf);
  }
  for (const [layer, byIndex] of wanted.entries()) {
    let index = 0;
    for await (const { content } of byIndex.size > 0 ? readLayer(layerFiles[layer] ?? "") : []) {
      const leaf = byIndex.get(index);
      if (leaf) await addLeaf(leaf, content);
      byIndex.delete(index++);
    }
    if (byIndex.size > 0) throw new Error(`${layerFiles[layer]} is cut short`);
  }
  for (const name of changes.whiteouts)
    await add(tar, { ...headerOf(name, { mode: 0, uid: 0, gid: 0, mtimeMs: 0 }, owners), type: "character-device" });
  // Last, so that a read-only directory is filled first.
  for (const [name, attributes] of changes.directories)
    await add(tar, { ...headerOf(name, attributes, owners), type: "directory" });
}

/** A tar file that any extractor can be trusted with. */
export function tarOf(changes: Changes, layerFiles: readonly string[], owners: Owners): Readable {
  const tar = pack({ highWaterMark: BATCH_BYTES });
  writeChanges(tar, changes, layerFiles, owners).then(
    () => tar.finalize(),
    (error) => tar.destroy(error),
  );
  return Readable.from(batched(tar), { objectMode: false, highWaterMark: 8 * BATCH_BYTES });
}
