import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { type Header, pack } from "tar-stream";

/** A tar header as tar-stream takes it, and a file's content. Nothing is checked or tidied, so it can be hostile. */
export type Entry = Partial<Header> & { readonly name: string; readonly content?: string | Uint8Array };

/** A layer's bytes as the registry holds them. */
export interface PackedLayer {
  readonly blob: Uint8Array;
  /** The digest of the uncompressed tar. */
  readonly diffId: string;
  /** Default: OCI's for a gzipped tar. */
  readonly mediaType?: string;
}

type Details = Omit<Entry, "name">;

export function file(name: string, content: string | Uint8Array = "", details: Details = {}): Entry {
  return { name, type: "file", content, ...details };
}

export function directory(name: string, details: Details = {}): Entry {
  return { name: `${name}/`, type: "directory", ...details };
}

export const symlink = (name: string, linkname: string): Entry => ({ name, type: "symlink", linkname, mode: 0o777 });

/** A runtime applies the link's mode and owner to the file that both names share. */
export function hardLink(name: string, linkname: string, details: Details = {}): Entry {
  return { name, type: "link", linkname, ...details };
}

export const whiteout = (name: string): Entry => file(name.replace(/[^/]+$/, ".wh.$&"));
export const opaque = (directoryName: string): Entry => file(`${directoryName}/.wh..wh..opq`);

export const sha256 = (bytes: Uint8Array): string => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;

// A fixed time gives the same entries the same digest, so that images share the layer.
const MTIME = new Date("2024-01-01T00:00:00Z");

/** tar-stream reads mode 0 as "not given". A file type's bits keep it, and are not written. */
const S_IFREG = 0o100000;

export async function tarOf(entries: readonly Entry[]): Promise<Buffer> {
  const archive = pack();
  for (const { content = "", ...given } of entries) {
    const header = { mtime: MTIME, ...given, ...(given.mode === 0 && { mode: S_IFREG }) };
    if ((header.type ?? "file") === "file") archive.entry(header, content);
    else archive.entry(header);
  }
  archive.finalize();
  const chunks: Uint8Array[] = [];
  for await (const chunk of archive) chunks.push(chunk as Uint8Array);
  return Buffer.concat(chunks);
}

export const gzipLayer = (tar: Uint8Array): PackedLayer => ({ blob: gzipSync(tar), diffId: sha256(tar) });
