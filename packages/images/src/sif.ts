import { open } from "node:fs/promises";

/** Offsets in the Singularity Image Format's header, and in each of its descriptors. */
const HEADER = { magic: 32, id: 48, descriptorsAt: 96, descriptorsSize: 104, bytes: 128 };
const DESCRIPTOR = { used: 4, dataAt: 17, dataSize: 25, name: 73, extra: 201, bytes: 585 };
/** A descriptor's type, and what its extra field begins with for the squashfs that is the root. */
const ROOT_PARTITION = { type: 0x4004, fileSystem: 1, role: 2 };
const MAX_METADATA_BYTES = 2 ** 20;

interface Sif {
  readonly id: string;
  /** Where its root file system begins. Missing if that is encrypted, or no squashfs. */
  readonly squashfsOffset?: number;
  /** The configuration of the OCI image that it was converted from, as JSON. */
  readonly ociConfig?: string;
}

function isRootPartition(entry: Buffer): boolean {
  return (
    entry.readInt32LE(0) === ROOT_PARTITION.type &&
    entry.readInt32LE(DESCRIPTOR.extra) === ROOT_PARTITION.fileSystem &&
    entry.readInt32LE(DESCRIPTOR.extra + 4) === ROOT_PARTITION.role
  );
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
    const entries = Array.from({ length: Math.floor(table.length / DESCRIPTOR.bytes) }, (_, index) =>
      table.subarray(index * DESCRIPTOR.bytes, (index + 1) * DESCRIPTOR.bytes),
    ).filter((entry) => entry[DESCRIPTOR.used]);
    const config = entries.find((entry) => entry.toString("latin1", DESCRIPTOR.name).startsWith("oci-config.json\0"));
    const root = entries.find(isRootPartition);
    return {
      id,
      squashfsOffset: root && Number(root.readBigUInt64LE(DESCRIPTOR.dataAt)),
      ociConfig: config && String(await readSpan(config, DESCRIPTOR.dataAt, DESCRIPTOR.dataSize)),
    };
  } finally {
    await file.close();
  }
}
