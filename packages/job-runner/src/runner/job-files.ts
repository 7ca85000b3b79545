import { appendFile, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { errorCode, unlessMissing } from "@podferry/system/files";

/** The job's directory as the runner reaches it. Names are relative to it. */
export interface JobFiles {
  read(name: string): Promise<string | undefined>;
  write(name: string, data: Uint8Array, mode: "replace" | "append"): Promise<void>;
  /** False if the file exists. */
  createExclusively(name: string): Promise<boolean>;
  rename(from: string, to: string): Promise<void>;
  remove(name: string): Promise<void>;
}

export function localFiles(dir: string): JobFiles {
  return {
    read: (name) => unlessMissing(readFile(join(dir, name), "utf8")),
    // Opened for each write, since NFS shows data to other machines on close.
    write: (name, data, mode) => (mode === "append" ? appendFile : writeFile)(join(dir, name), data, { mode: 0o600 }),
    async createExclusively(name) {
      try {
        await writeFile(join(dir, name), "", { flag: "wx", mode: 0o600 });
        return true;
      } catch (error) {
        if (errorCode(error) === "EEXIST") return false;
        throw error;
      }
    },
    rename: (from, to) => rename(join(dir, from), join(dir, to)),
    remove: (name) => rm(join(dir, name), { force: true }),
  };
}

export async function replaceJson(files: JobFiles, name: string, value: unknown): Promise<void> {
  await files.write(`${name}.new`, Buffer.from(JSON.stringify(value)), "replace");
  await files.rename(`${name}.new`, name);
}
