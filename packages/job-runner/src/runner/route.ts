import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { singleflight } from "@podferry/system/singleflight";
import { DESIRED_FILE, type FileRoute, RUN_CLAIM_FILE, type StagedImage } from "../protocol/job-directory.ts";
import { Chirp } from "./chirp.ts";
import { type JobFiles, localFiles } from "./job-files.ts";

/** The ways between a job and podferry that this site offers. */
export interface Route {
  /** Where reports and logs go. */
  readonly files: JobFiles;
  /** Set if `files` is this directory of this machine. */
  readonly localDir?: string;
  /** Whether `files` is the job's directory on the submit host, and not a copy that travels back at the end. */
  readonly isLive: boolean;
  /** For a report that cannot be read as a file until the job ends. */
  readonly notes?: Chirp;
  /** False if the job has run before, or podferry has called it off. */
  claim(): Promise<boolean>;
  firstDesired(): Promise<string | undefined>;
  /** The image's path on this machine. */
  locate(image: StagedImage): Promise<string>;
}

export function findRoute(kind: FileRoute, dir: string): Route {
  if (kind === "shared") {
    if (!existsSync(dir))
      throw new Error(`${dir} is not on this machine, or its pod is gone; backend.workDir must be shared`);
    const files = localFiles(dir);
    return {
      files,
      localDir: dir,
      isLive: true,
      claim: () => files.createExclusively(RUN_CLAIM_FILE),
      firstDesired: () => files.read(DESIRED_FILE),
      locate: async ({ path }) => path,
    };
  }
  const scratchDir = process.cwd();
  const scratch = localFiles(scratchDir);
  const chirp = Chirp.find(kind === "chirp" ? dir : ".");
  if (kind === "chirp" && !chirp) throw new Error("this site gives jobs no chirp proxy; set backend.chirp to false");
  const downloads = new Map<string, Promise<void>>();
  const download = (from: Chirp, path: string, copy: string): Promise<void> =>
    singleflight(downloads, copy, async () => {
      if (existsSync(copy)) return;
      const draft = `${copy}.${randomUUID()}`;
      await from.download(path, draft);
      await rename(draft, copy);
    });
  const transferred = {
    async locate({ path, files, isTransferred }: StagedImage): Promise<string> {
      if (isTransferred) return join(scratchDir, basename(path));
      if (kind !== "chirp" || !chirp || existsSync(path)) return path;
      // An image that an update brought after the job was submitted. Only the cache's files have names that cannot clash.
      const copy = join(scratchDir, files ? basename(path) : `${createHash("sha256").update(path).digest("hex")}.sif`);
      for (const name of files ?? []) await download(chirp, join(dirname(path), name), join(scratchDir, name));
      await download(chirp, path, copy);
      return copy;
    },
    claim: () => (chirp ?? scratch).createExclusively(RUN_CLAIM_FILE),
    async firstDesired(): Promise<string | undefined> {
      const text = await scratch.read(DESIRED_FILE);
      await scratch.remove(DESIRED_FILE);
      return text;
    },
  };
  if (kind === "chirp" && chirp) return { ...transferred, files: chirp, isLive: true };
  return { ...transferred, files: scratch, localDir: scratchDir, isLive: false, notes: chirp };
}
