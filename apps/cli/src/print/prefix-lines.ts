const NEWLINE = 0x0a;
const MAX_LINE_BYTES = 2 ** 20;

/** Yields whole lines only, so that containers never write into each other's. Bytes pass unchanged. */
export async function* prefixLines(prefix: string, chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  // latin1 maps each byte to one character and back.
  const withPrefix = (lines: Buffer): Buffer =>
    Buffer.from(`${prefix}${lines.toString("latin1").replaceAll("\n", () => `\n${prefix}`)}\n`, "latin1");
  let pending: Uint8Array[] = [];
  let pendingBytes = 0;
  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf(NEWLINE);
    if (end >= 0) {
      yield withPrefix(Buffer.concat([...pending, chunk.subarray(0, end)]));
      pending = [];
      pendingBytes = 0;
    }
    pending.push(Buffer.from(chunk.subarray(end + 1)));
    pendingBytes += chunk.length - end - 1;
    if (pendingBytes > MAX_LINE_BYTES) {
      yield withPrefix(Buffer.concat(pending));
      pending = [];
      pendingBytes = 0;
    }
  }
  if (pendingBytes > 0) yield withPrefix(Buffer.concat(pending));
}
