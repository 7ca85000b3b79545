import { messageOf, SetupError } from "@podferry/core";
import { readTextFile } from "@podferry/system/text";

export async function readConfiguredFile(key: string, path: string): Promise<string> {
  try {
    return await readTextFile(path);
  } catch (error) {
    throw new SetupError(`${key}: ${messageOf(error)}`, `make ${path} a file that this user can read`);
  }
}
