import type { Writable } from "node:stream";

const NEWLINE = 0x0a;

/** So that an endless source cannot fill the memory. */
export async function readAtMost(
  chunks: AsyncIterable<Buffer>,
  maxBytes: number,
  problem = `the reply is larger than ${maxBytes} bytes`,
): Promise<Buffer> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > maxBytes) throw new Error(problem);
    parts.push(chunk);
  }
  return Buffer.concat(parts);
}

/** Whole lines only: what follows the last line end was cut short. */
export async function* readLines(chunks: AsyncIterable<Buffer>, maxBytes = 256 * 2 ** 20): AsyncGenerator<string> {
  let parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      yield Buffer.concat([...parts, chunk.subarray(start, end)]).toString();
      [parts, size, start] = [[], 0, end + 1];
    }
    parts.push(chunk.subarray(start));
    size += chunk.length - start;
    if (size > maxBytes) throw new Error(`a line is longer than ${maxBytes} bytes`);
  }
}

/** Joins all that is written in one turn of the event loop. Each separate write costs a system call, and wakes the reader. */
export function batchWrites<Stream extends Writable>(stream: Stream): Stream {
  const write = stream.write.bind(stream) as (...args: readonly unknown[]) => boolean;
  stream.write = (...args: readonly unknown[]): boolean => {
    if (stream.writableCorked === 0) {
      stream.cork();
      setImmediate(() => stream.uncork());
    }
    return write(...args);
  };
  return stream;
}
