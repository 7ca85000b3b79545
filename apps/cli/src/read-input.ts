import { createReadStream } from "node:fs";
import { messageOf } from "@podferry/core";
import { InputError } from "@podferry/manifest/input-error";
import { errorCode } from "@podferry/system/files";
import { readAtMost } from "@podferry/system/streams";

const MAX_BYTES = 4 * 2 ** 20;

const READ_PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: "no such file",
  EISDIR: "this is a directory, not a file",
  EACCES: "no permission to read it",
};

export async function readInput(file: string, stream?: AsyncIterable<Buffer>): Promise<Buffer> {
  try {
    return await readAtMost(stream ?? createReadStream(file), MAX_BYTES, "it is larger than the limit of 4 MiB");
  } catch (error) {
    const code = errorCode(error) ?? "";
    throw new InputError({ at: { file }, problem: READ_PROBLEMS[code] ?? messageOf(error) });
  }
}
