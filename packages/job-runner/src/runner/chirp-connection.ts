import { connect, type Socket } from "node:net";

/** A starter offers its proxy to every job, and gives this answer to the commands that are turned off. */
export const TURNED_OFF = "ENOSYS";
const ERROR_CODES: Readonly<Record<number, string>> = {
  2: "EACCES",
  3: "ENOENT",
  4: "EEXIST",
  6: "ENOSPC",
  8: TURNED_OFF,
};

export class ChirpRefusal extends Error {
  readonly code: string;

  constructor(verb: string, result: number) {
    const code = ERROR_CODES[-result] ?? `error ${result}`;
    super(`HTCondor refused to ${verb} on the submit host: ${code}`);
    this.code = code;
  }
}

/** Commands are lines of words, and each answer begins with a number, which is negative for a refusal. */
export class ChirpConnection {
  readonly #socket: Socket;
  readonly #input: AsyncIterator<Buffer>;
  #held = Buffer.alloc(0);

  constructor(host: string, port: number) {
    this.#socket = connect({ host, port, noDelay: true }).on("error", () => {});
    this.#input = this.#socket[Symbol.asyncIterator]();
  }

  async bytes(count: number): Promise<Buffer> {
    while (this.#held.length < count) await this.#fill();
    const taken = this.#held.subarray(0, count);
    this.#held = this.#held.subarray(count);
    return taken;
  }

  async line(): Promise<string> {
    while (!this.#held.includes("\n")) await this.#fill();
    return (await this.bytes(this.#held.indexOf("\n") + 1)).toString();
  }

  async ask(words: readonly (string | number)[], data: Uint8Array = Buffer.alloc(0)): Promise<number> {
    const line = words.map((word) => String(word).replace(/[\\\s]/g, "\\$&")).join(" ");
    this.#socket.write(Buffer.concat([Buffer.from(`${line}\n`), data]));
    const result = Number(await this.line());
    if (!(result >= 0)) throw new ChirpRefusal(String(words[0]), result);
    return result;
  }

  close(): void {
    this.#socket.destroy();
  }

  async #fill(): Promise<void> {
    const { done, value } = await this.#input.next();
    if (done) throw new Error("HTCondor's starter closed the chirp connection");
    this.#held = Buffer.concat([this.#held, value]);
  }
}
