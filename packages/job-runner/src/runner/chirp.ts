import { readFileSync } from "node:fs";
import { appendFile } from "node:fs/promises";
import { posix } from "node:path";
import { errorCode, unlessMissing } from "@podferry/system/files";
import { ChirpConnection, ChirpRefusal } from "./chirp-connection.ts";
import type { JobFiles } from "./job-files.ts";

const BLOCK_BYTES = 256 * 1024;
const FILE_MODE = 0o600;
/** In the line of `stat` fields with which the proxy answers an open. */
const SIZE_FIELD = 7;

async function writeAll(connection: ChirpConnection, descriptor: number, data: Uint8Array): Promise<void> {
  for (let at = 0; at < data.length; ) {
    const block = data.subarray(at, at + BLOCK_BYTES);
    const count = await connection.ask(["write", descriptor, block.length], block);
    if (count === 0) throw new ChirpRefusal("write", -6);
    at += count;
  }
}

/**
 * HTCondor's way for a job to use files on its submit host. It keeps to open, read and write: some of the whole-file
 * commands make the starter drop its shadow.
 */
export class Chirp implements JobFiles {
  #connection: ChirpConnection | undefined;
  #lastTurn: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly config: readonly string[],
    private readonly dir: string,
  ) {}

  /** Nothing where the site has turned chirp off. A relative `dir` is in the job's directory or spool. */
  static find(dir: string): Chirp | undefined {
    try {
      const config = readFileSync(process.env._CONDOR_CHIRP_CONFIG ?? ".chirp.config", "utf8");
      return new Chirp(config.trim().split(/\s+/), dir);
    } catch {
      return undefined;
    }
  }

  /** The same proxy, for another directory. */
  at(dir: string): Chirp {
    return new Chirp(this.config, dir);
  }

  close(): void {
    void this.#lastTurn.then(() => this.#connection?.close());
  }

  async read(name: string): Promise<string | undefined> {
    const blocks: Buffer[] = [];
    return unlessMissing(
      this.#readBlocks(name, (block) => blocks.push(block)).then(() => Buffer.concat(blocks).toString()),
    );
  }

  download(from: string, to: string): Promise<void> {
    return this.#readBlocks(from, (block) => appendFile(to, block));
  }

  write(name: string, data: Uint8Array): Promise<void> {
    return this.#withFile(name, "wct", (connection, descriptor) => writeAll(connection, descriptor, data));
  }

  append(name: string, data: Uint8Array, at: number): Promise<boolean> {
    return this.#withFile(name, "wca", async (connection, descriptor, size) => {
      if (size >= at) await writeAll(connection, descriptor, data.subarray(size - at));
      return size >= at;
    });
  }

  async createExclusively(name: string): Promise<boolean> {
    try {
      return await this.#withFile(name, "wcx", async () => true);
    } catch (error) {
      if (errorCode(error) === "EEXIST") return false;
      throw error;
    }
  }

  async rename(from: string, to: string): Promise<void> {
    await this.#inTurn((connection) => connection.ask(["rename", this.#pathOf(from), this.#pathOf(to)]));
  }

  async remove(name: string): Promise<void> {
    await unlessMissing(this.#inTurn((connection) => connection.ask(["unlink", this.#pathOf(name)])));
  }

  async setAttribute(name: string, base64: string): Promise<void> {
    await this.#inTurn((connection) => connection.ask(["set_job_attr", name, `"${base64}"`]));
  }

  #pathOf(name: string): string {
    return posix.isAbsolute(name) ? name : posix.join(this.dir, name);
  }

  #readBlocks(name: string, take: (block: Buffer) => unknown): Promise<void> {
    return this.#withFile(name, "r", async (connection, descriptor) => {
      for (;;) {
        const count = await connection.ask(["read", descriptor, BLOCK_BYTES]);
        if (count === 0) return;
        await take(await connection.bytes(count));
      }
    });
  }

  #withFile<T>(
    name: string,
    flags: string,
    use: (connection: ChirpConnection, descriptor: number, size: number) => Promise<T>,
  ): Promise<T> {
    return this.#inTurn(async (connection) => {
      const descriptor = await connection.ask(["open", this.#pathOf(name), flags, FILE_MODE]);
      const size = Number((await connection.line()).trim().split(" ")[SIZE_FIELD]);
      try {
        return await use(connection, descriptor, size);
      } finally {
        await connection.ask(["close", descriptor]);
      }
    });
  }

  #inTurn<T>(work: (connection: ChirpConnection) => Promise<T>): Promise<T> {
    const turn = this.#lastTurn.then(async () => {
      const [host = "", port, cookie = ""] = this.config;
      const isNew = this.#connection === undefined;
      this.#connection ??= new ChirpConnection(host, Number(port));
      try {
        if (isNew) await this.#connection.ask(["cookie", cookie]);
        return await work(this.#connection);
      } catch (error) {
        if (!(error instanceof ChirpRefusal)) {
          this.#connection.close();
          this.#connection = undefined;
        }
        throw error;
      }
    });
    this.#lastTurn = turn.catch(() => {});
    return turn;
  }
}
