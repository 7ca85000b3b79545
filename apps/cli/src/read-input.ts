import { createReadStream } from "node:fs";
import { messageOf } from "@podferry/core";
import { InputError } from "@podferry/manifest/input-error";
import { errorCode } from "@podferry/system/files";

const MAX_BYTES = 4 * 2 ** 20;

const READ_PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: "no such file",
  EISDIR: "this is a directory, not a file",
  EACCES: "no permission to read it",
};

/** Stops at the size limit, so that an endless pipe cannot fill the memory. */
export async function readInput(file: string, stream?: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream ?? createReadStream(file)) {
      size += chunk.length;
      if (size > MAX_BYTES) throw new Error("it is larger than the limit of 4 MiB");
      chunks.push(chunk);
    }
  } catch (error) {
    const code = errorCode(error) ?? "";
    throw new InputError({ at: { file }, problem: READ_PROBLEMS[code] ?? messageOf(error) });
  }
  return Buffer.concat(chunks);
}
