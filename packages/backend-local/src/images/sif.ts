import { open } from "node:fs/promises";

/** Offsets in the Singularity Image Format's header, and in each of its descriptors. */
const HEADER = { magic: 32, id: 48, descriptorsAt: 96, descriptorsSize: 104, bytes: 128 };
const DESCRIPTOR = { used: 4, dataAt: 17, dataSize: 25, name: 73, bytes: 585 };
const MAX_METADATA_BYTES = 2 ** 20;

interface Sif {
  readonly id: string;
  /** The configuration of the OCI image that it was converted from, as JSON. */
  readonly ociConfig?: string;
}

export async function readSif(path: string): Promise<Sif> {
  const file = await open(path);
  const invalid = new Error(`${path} is not a SIF image`);
  const readSpan = async (from: Buffer, positionAt: number, sizeAt: number): Promise<Buffer> => {
    const [position, size] = [Number(from.readBigUInt64LE(positionAt)), Number(from.readBigUInt64LE(sizeAt))];
    if (size > MAX_METADATA_BYTES || position + size > (await file.stat()).size) throw invalid;
    return (await file.read(Buffer.alloc(size), 0, size, position)).buffer;
  };
  try {
    const { buffer: header } = await file.read(Buffer.alloc(HEADER.bytes), 0, HEADER.bytes, 0);
    if (!header.toString("latin1", HEADER.magic).startsWith("SIF_MAGIC")) throw invalid;
    const id = header.toString("hex", HEADER.id, HEADER.id + 16);
    const table = await readSpan(header, HEADER.descriptorsAt, HEADER.descriptorsSize);
    for (let at = 0; at + DESCRIPTOR.bytes <= table.length; at += DESCRIPTOR.bytes) {
      const entry = table.subarray(at, at + DESCRIPTOR.bytes);
      if (!entry[DESCRIPTOR.used] || !entry.toString("latin1", DESCRIPTOR.name).startsWith("oci-config.json\0"))
        continue;
      return { id, ociConfig: (await readSpan(entry, DESCRIPTOR.dataAt, DESCRIPTOR.dataSize)).toString() };
    }
    return { id };
  } finally {
    await file.close();
  }
}
