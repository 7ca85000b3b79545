import { createReadStream, createWriteStream } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Exit, InstanceRef, StartResult } from "@podferry/core";
import { unlessMissing, writeFileAtomically } from "@podferry/system/files";
import { instanceName } from "./labels.ts";

const VERSION = 1;

interface ArchivedInstance {
  readonly start: StartResult;
  readonly exit: Exit;
  readonly tty: boolean;
}

/**
 * The outcomes and logs of instances whose containers are gone. Docker keeps a container's environment, secrets
 * included, as long as its log, so an ended pod's logs move here.
 */
export class Archive {
  constructor(private readonly sandboxDir: (podUid: string) => string) {}

  /** `log` is Docker's reply as it came. The record is written last, so it vouches for a whole log. */
  async store(ref: InstanceRef, instance: ArchivedInstance, log: AsyncIterable<Buffer> | Buffer[]): Promise<void> {
    await pipeline(log, createWriteStream(this.#path(ref, "log"), { mode: 0o600 }));
    await writeFileAtomically(this.#path(ref, "json"), JSON.stringify({ version: VERSION, ...instance }), {
      sync: false,
    });
  }

  async find(ref: InstanceRef): Promise<ArchivedInstance | undefined> {
    const path = this.#path(ref, "json");
    const text = await unlessMissing(readFile(path, "utf8"));
    // A power cut can leave the file empty.
    if (!text) return undefined;
    const { version, ...instance } = JSON.parse(text) as ArchivedInstance & { version: number };
    if (version > VERSION) throw new Error(`${path} was written by a newer podferry`);
    return instance;
  }

  log(ref: InstanceRef): AsyncIterable<Buffer> {
    return createReadStream(this.#path(ref, "log"));
  }

  async remove(ref: InstanceRef): Promise<void> {
    await rm(this.#path(ref, "json"), { force: true });
    await rm(this.#path(ref, "log"), { force: true });
  }

  #path(ref: InstanceRef, extension: string): string {
    return join(this.sandboxDir(ref.podUid), `${instanceName(ref)}.${extension}`);
  }
}
