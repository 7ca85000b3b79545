import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { unlessMissing } from "@podferry/system/files";
import { GANG_FAILED_FILE, OUT_DIR } from "../protocol/job-directory.ts";
import { replaceJson } from "./job-files.ts";
import type { PodDirectory } from "./transport.ts";

export interface Member {
  /** Missing if no other member can reach it. */
  readonly ip?: string;
  /** The shortest that names it in the cluster comes first. */
  readonly hostnames: readonly string[];
}

const readyFile = (rank: number): string => `${OUT_DIR}/ready.${rank}`;

/** How a gang's runners hear of each other: by files in the job's directory, so that it works while podferry is away. */
export class GangBarrier {
  /** By rank, up to the first that is not ready. */
  readonly members: Member[] = [];

  constructor(
    private readonly dir: PodDirectory,
    private readonly rank: number,
  ) {}

  async readMembers(size: number): Promise<void> {
    const read = await this.#reader();
    while (this.members.length < size) {
      const text = await read(readyFile(this.members.length));
      if (text === undefined) return;
      this.members.push(JSON.parse(text));
    }
  }

  async hasFailed(): Promise<boolean> {
    return (await (await this.#reader())(GANG_FAILED_FILE)) !== undefined;
  }

  markReady(member: Member): Promise<void> {
    return replaceJson(this.dir.files, readyFile(this.rank), member);
  }

  /** An empty file, which a full quota of bytes still allows. */
  async markFailed(): Promise<void> {
    await this.dir.files.createExclusively(GANG_FAILED_FILE);
  }

  /** It opens only what a listing shows, since NFS remembers for up to a minute that a name was missing. */
  async #reader(): Promise<(name: string) => Promise<string | undefined>> {
    const { files, localDir } = this.dir;
    if (localDir === undefined) return (name) => files.read(name);
    const names = new Set((await unlessMissing(readdir(join(localDir, OUT_DIR))))?.map((name) => `${OUT_DIR}/${name}`));
    return async (name) => (names.has(name) ? files.read(name) : undefined);
  }
}
