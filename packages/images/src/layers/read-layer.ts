import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createGunzip, type ZlibOptions } from "node:zlib";
import { Decompress } from "fzstd";
import { extract, type Header } from "tar-stream";
import { type Entry, MAX_ENTRIES, MAX_PATH_BYTES } from "./entry.ts";

const CHUNK_BYTES = 2 ** 20;
/** So that zlib's thread goes on while this one reads headers. */
const READ_AHEAD_BYTES = 8 * CHUNK_BYTES;
/** Four bytes of zstd can stand for 128 KiB. */
const ZSTD_SLICE_BYTES = 1024;
/** The names of a layer are held in memory. */
const MAX_NAME_BYTES = 256 * 2 ** 20;

const TYPES: Readonly<Record<string, Entry["type"]>> = {
  file: "file",
  "contiguous-file": "file",
  directory: "directory",
  symlink: "symlink",
  link: "link",
  fifo: "fifo",
  "character-device": "device",
  "block-device": "device",
};

type Chunks = AsyncIterable<Uint8Array>;

async function* unzstd(source: Chunks): Chunks {
  const ready: Uint8Array[] = [];
  const decoder = new Decompress((data) => void ready.push(data));
  for await (const chunk of source) {
    for (let at = 0; at < chunk.length; at += ZSTD_SLICE_BYTES) {
      decoder.push(chunk.subarray(at, at + ZSTD_SLICE_BYTES));
      yield* ready.splice(0);
    }
  }
  decoder.push(new Uint8Array(), true);
  yield* ready;
}

/** By content, as containerd does it: registries hold layers whose media type is wrong. */
async function decompressed(path: string): Promise<Chunks> {
  const magic = (await buffer(createReadStream(path, { end: 3 }))).toString("hex");
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  if (magic === "28b52ffd") return unzstd(file);
  if (!magic.startsWith("1f8b")) return file;
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES, highWaterMark: READ_AHEAD_BYTES } as ZlibOptions);
  // A failure of either ends the other with it.
  pipeline(file, gunzip).catch(() => {});
  return gunzip;
}

interface LayerItem {
  readonly header: Header;
  /** Must be read before the next item is asked for, or not at all. */
  readonly content: Chunks;
}

export async function* readLayer(path: string, maxBytes = Number.POSITIVE_INFINITY): AsyncGenerator<LayerItem> {
  // Its types leave the option out. It admits the headers of tar programs older than POSIX.
  const tar = extract({ allowUnknownFormat: true } as object);
  async function* limited(source: Chunks): Chunks {
    let bytes = 0;
    for await (const chunk of source) {
      bytes += chunk.length;
      if (bytes > maxBytes) throw new LayerTooLarge();
      yield chunk;
    }
  }
  const feeding = pipeline(limited(await decompressed(path)), tar);
  feeding.catch(() => {});
  for await (const content of tar) {
    yield { header: content.on("error", () => {}).header, content: content as Chunks };
    content.resume();
  }
  await feeding;
}

export class LayerTooLarge extends Error {}

function entryOf(header: Header): Entry {
  const { name, linkname, size = 0, mode = 0, uid = 0, gid = 0, mtime } = header;
  const type = TYPES[header.type ?? ""];
  const isSparse = Object.keys(header.pax ?? {}).some((key) => key.startsWith("GNU.sparse."));
  const where = JSON.stringify(name.slice(0, 200));
  if (!type || isSparse) throw new Error(`${where} is a sparse file, or of an unknown type`);
  if ([name, linkname ?? ""].some((text) => Buffer.byteLength(text) > MAX_PATH_BYTES || text.includes("\0")))
    throw new Error(`${where} has a name or link of over ${MAX_PATH_BYTES} bytes, or with a NUL`);
  const attributes = { mode: mode & 0o7777, uid, gid, mtimeMs: Math.max(mtime?.getTime() || 0, 0) };
  return { path: name, type, size: type === "file" ? size : 0, ...attributes, ...(linkname && { target: linkname }) };
}

/** Reads the whole layer and writes nothing, so one that is too large is refused before it takes any space. */
export async function listLayer(path: string, maxBytes: number, signal?: AbortSignal): Promise<Entry[]> {
  const entries: Entry[] = [];
  let [declaredBytes, nameBytes] = [0, 0];
  for await (const { header } of readLayer(path, maxBytes)) {
    signal?.throwIfAborted();
    const entry = entryOf(header);
    declaredBytes += entry.size;
    nameBytes += entry.path.length + (entry.target?.length ?? 0);
    if (declaredBytes > maxBytes) throw new LayerTooLarge();
    if (entries.push(entry) > MAX_ENTRIES || nameBytes > MAX_NAME_BYTES)
      throw new Error(`it has over ${MAX_ENTRIES} files, or over ${MAX_NAME_BYTES / 2 ** 20} MiB of names`);
  }
  return entries;
}

export async function readEntry(path: string, index: number): Promise<Buffer> {
  let at = 0;
  for await (const { content } of readLayer(path)) if (at++ === index) return await buffer(content);
  throw new Error(`${path} is cut short`);
}
