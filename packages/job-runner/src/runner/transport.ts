import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { errorCode } from "@podferry/system/files";
import { singleflight } from "@podferry/system/singleflight";
import { RUN_CLAIM_FILE, type StagedImage, type TransportKind } from "../protocol/job-directory.ts";
import { Chirp } from "./chirp.ts";
import { TURNED_OFF } from "./chirp-connection.ts";
import { type JobFiles, localFiles } from "./job-files.ts";

/** A pod's directory as the runner reaches it. */
export interface PodDirectory {
  readonly files: JobFiles;
  /** Set if `files` is this directory of this machine. */
  readonly localDir?: string;
  /** Whether `files` is the directory on the submit host, and not a copy that travels back at the end. */
  readonly isLive: boolean;
  /** For a report that cannot be read as a file until the job ends. */
  readonly notes?: Chirp;
  /** False if the pod has been started before, or podferry has taken it back. */
  claim(): Promise<boolean>;
  close?(): void;
}

/** The runner's end of the way between a job and podferry that this site offers. */
export interface Transport {
  open(uid: string): PodDirectory;
  /** The image's path on this machine. */
  locate(image: StagedImage): Promise<string>;
}

function sharedDirectory(localDir: string): PodDirectory {
  const files = localFiles(localDir);
  return { files, localDir, isLive: true, claim: () => files.createExclusively(RUN_CLAIM_FILE) };
}

/** The claim is a job's first use of chirp, and so shows whether it has any. */
function claimThrough(chirp: Chirp, without: () => Promise<boolean>): Promise<boolean> {
  return chirp
    .createExclusively(RUN_CLAIM_FILE)
    .catch((error) => (errorCode(error) === TURNED_OFF ? without() : Promise.reject(error)));
}

function noChirp(): never {
  throw new Error("this site gives jobs no chirp proxy; set backend.chirp to false");
}

function throughSharedFiles(jobDir: string): Transport {
  if (!existsSync(jobDir))
    throw new Error(`${jobDir} is not on this machine, or its pod is gone; backend.workDir must be shared`);
  return { open: (uid) => sharedDirectory(join(dirname(jobDir), uid)), locate: async ({ path }) => path };
}

function throughChirp(jobDir: string, scratchDir: string): Transport {
  const chirp = Chirp.find(jobDir) ?? noChirp();
  const downloads = new Map<string, Promise<void>>();
  const download = (path: string, copy: string): Promise<void> =>
    singleflight(downloads, copy, async () => {
      if (existsSync(copy)) return;
      const draft = `${copy}.${randomUUID()}`;
      await chirp.download(path, draft);
      await rename(draft, copy);
    });
  return {
    open(uid) {
      const files = chirp.at(join(dirname(jobDir), uid));
      return { files, isLive: true, claim: () => claimThrough(files, noChirp), close: () => files.close() };
    },
    async locate({ path, files, isTransferred }) {
      if (isTransferred) return join(scratchDir, basename(path));
      if (existsSync(path)) return path;
      // An image that an update brought after the job was submitted. Only the cache's files have names that cannot clash.
      const copy = join(scratchDir, files ? basename(path) : `${createHash("sha256").update(path).digest("hex")}.sif`);
      for (const name of files ?? []) await download(join(dirname(path), name), join(scratchDir, name));
      await download(path, copy);
      return copy;
    },
  };
}

/** The job has one attribute and one spool, which serve the pod that it is named after. */
function throughTransfer(jobDir: string, scratchDir: string): Transport {
  return {
    open(uid) {
      const localDir = uid === basename(jobDir) ? scratchDir : join(scratchDir, uid);
      const files = localFiles(localDir);
      const notes = localDir === scratchDir ? Chirp.find(".") : undefined;
      const claimHere = (): Promise<boolean> => files.createExclusively(RUN_CLAIM_FILE);
      return { files, localDir, notes, isLive: false, claim: notes ? () => claimThrough(notes, claimHere) : claimHere };
    },
    locate: async ({ path, isTransferred }) => (isTransferred ? join(scratchDir, basename(path)) : path),
  };
}

/** Call it in the directory that the scheduler started the job in. */
export function transportOf(kind: TransportKind, jobDir: string): Transport {
  const make = { shared: throughSharedFiles, chirp: throughChirp, transfer: throughTransfer }[kind];
  return make(jobDir, process.cwd());
}
