import { open, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { errorCode, unlessMissing } from "@podferry/system/files";

/** The job's directory as the runner reaches it. Names are relative to it. */
export interface JobFiles {
  read(name: string): Promise<string | undefined>;
  write(name: string, data: Uint8Array): Promise<void>;
  /**
   * Puts `data` after the file's first `at` bytes, less what an attempt that failed has left there. False, with nothing
   * written, if the file has lost some of those.
   */
  append(name: string, data: Uint8Array, at: number): Promise<boolean>;
  /** False if the file exists. */
  createExclusively(name: string): Promise<boolean>;
  rename(from: string, to: string): Promise<void>;
  remove(name: string): Promise<void>;
}

export function localFiles(dir: string): JobFiles {
  return {
    read: (name) => unlessMissing(readFile(join(dir, name), "utf8")),
    write: (name, data) => writeFile(join(dir, name), data, { mode: 0o600 }),
    async append(name, data, at) {
      // Opened each time, since NFS shows data to other machines on close.
      const file = await open(join(dir, name), "a", 0o600);
      try {
        const { size } = await file.stat();
        if (size >= at) await file.appendFile(data.subarray(size - at));
        return size >= at;
      } finally {
        await file.close();
      }
    },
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
  await files.write(`${name}.new`, Buffer.from(JSON.stringify(value)));
  await files.rename(`${name}.new`, name);
}
