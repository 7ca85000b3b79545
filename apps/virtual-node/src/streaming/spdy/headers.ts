import { constants, createInflate, deflateRawSync, deflateSync } from "node:zlib";
import { DICTIONARY } from "./dictionary.ts";
import { SpdyError } from "./frames.ts";
import { lengthPrefixed, uint32 } from "./length-prefixed.ts";

const MAX_BLOCK_BYTES = 16_384;

/** By lower-case name. */
export type Headers = ReadonlyMap<string, string>;

export function parseHeaderBlock(block: Buffer): Headers {
  let offset = 0;
  const take = (count: number): Buffer => {
    if (offset + count > block.length) throw new SpdyError("header block is cut short");
    offset += count;
    return block.subarray(offset - count, offset);
  };
  const text = (): string => take(take(4).readUInt32BE()).toString();
  const headers = new Map<string, string>();
  for (let count = take(4).readUInt32BE(); count > 0; count--) headers.set(text().toLowerCase(), text());
  return headers;
}

/** All blocks of one direction are parts of one zlib stream, so each must be decoded, and one at a time. */
export class HeaderDecoder {
  readonly #inflate = createInflate({ dictionary: DICTIONARY, flush: constants.Z_SYNC_FLUSH }).on("error", () => {});

  async decode(compressed: Buffer): Promise<Headers> {
    const inflate = this.#inflate;
    let block = Buffer.alloc(0);
    try {
      await new Promise<void>((resolve, reject) => {
        const fail = (): void => reject(new SpdyError("header block is malformed or too large"));
        inflate.on("close", fail).on("data", (chunk: Buffer) => {
          block = Buffer.concat([block, chunk]);
          if (block.length > MAX_BLOCK_BYTES) inflate.destroy();
        });
        inflate.write(compressed, (error) => (error || inflate.destroyed ? fail() : resolve()));
      });
    } finally {
      inflate.removeAllListeners("close").removeAllListeners("data");
    }
    return parseHeaderBlock(block);
  }

  close(): void {
    this.#inflate.destroy();
  }
}

/** Flushed deflate blocks can follow one another, so no compressor is kept, and frames need not wait for one. */
export class HeaderEncoder {
  #begun = false;

  encode(headers: Headers): Buffer {
    const block = Buffer.concat([uint32(headers.size), ...[...headers].flat().map(lengthPrefixed)]);
    const finishFlush = constants.Z_SYNC_FLUSH;
    if (this.#begun) return deflateRawSync(block, { finishFlush });
    this.#begun = true;
    return deflateSync(block, { finishFlush, dictionary: DICTIONARY });
  }
}
