import { readFile } from "node:fs/promises";
import { messageOf, SetupError } from "@podferry/core";

export async function readConfiguredFile(key: string, path: string): Promise<string> {
  try {
    return new TextDecoder().decode(await readFile(path));
  } catch (error) {
    throw new SetupError(`${key}: ${messageOf(error)}`, `make ${path} a file that this user can read`);
  }
}
