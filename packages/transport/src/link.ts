import type { Readable, Writable } from "node:stream";
import { messageOf, ProviderError } from "@podferry/core";
import { Channel } from "./channel.ts";
import { errorOf, failureOf } from "./failure.ts";
import { encodeFrame, encodeJsonFrame, type Frame, FrameDecoder, FrameError } from "./frames.ts";

const KIND = { open: 0, reply: 1, data: 2, end: 3, credit: 4, close: 5 } as const;

/** A server's first bytes. Whatever a login script or a scheduler printed before them is skipped. */
const GREETING = Buffer.from("\0podferry link 1\0");

/** Ids from here up belong to the streams that the server opens, so the two ends never choose the same one. */
const SERVER_IDS = 2 ** 31;
const WINDOW_BYTES = 512 * 1024;

/** For a link with many streams, whose memory must stay bounded. Both ends must have the same. */
export interface LinkLimits {
  readonly streams: number;
  /** Each stream begins with this window, and doubles it while it is busy. */
  readonly windowBytes: number;
  readonly maxWindowBytes: number;
  /** What all windows together may grow by. */
  readonly growthBytes: number;
}

const UNLIMITED: LinkLimits = {
  streams: Number.POSITIVE_INFINITY,
  windowBytes: WINDOW_BYTES,
  maxWindowBytes: WINDOW_BYTES,
  growthBytes: 0,
};

/** Operations by name. The channel of one that returns a stream is its own to end. */
export type Operations<Api> = {
  readonly [Name in keyof Api]: Api[Name] extends (request: infer Request) => infer Reply
    ? (request: Request, channel: Channel) => Promise<Reply> | Reply
    : never;
};

type RequestOf<Operation> = Operation extends (request: infer Request) => unknown ? Request : never;
type ReplyOf<Operation> = Operation extends (request: never) => infer Reply ? Reply : never;

/**
 * Many calls and streams over one pair of pipes, since sshd allows few sessions and a remote exec is slow. Either end
 * may open one: `Api` is what the peer serves, and `Served` what this end does. Jobs outlive upgrades, so the wire only grows.
 */
export class Link<Api, Served = Api> {
  readonly #channels = new Map<number, Channel>();
  readonly #awaitingReply = new Map<number, (reply: never) => void>();
  readonly #decoder = new FrameDecoder();
  #beforeGreeting: Buffer | undefined;
  #lastId: number;
  #grownBytes = 0;
  #failure: Error | undefined;

  /** One end is the server, which speaks first. The owner of the pipes calls `fail` when they break. */
  constructor(
    input: Readable,
    private readonly output: Writable,
    private readonly operations?: Operations<Served>,
    private readonly role: "client" | "server" = operations ? "server" : "client",
    private readonly limits: LinkLimits = UNLIMITED,
  ) {
    this.#lastId = role === "server" ? SERVER_IDS : 0;
    if (role === "server") output.write(GREETING);
    else this.#beforeGreeting = Buffer.alloc(0);
    input.on("error", () => {});
    output.on("error", () => {});
    input.on("data", (bytes: Buffer) => {
      try {
        for (const frame of this.#decoder.push(this.#skipNoise(bytes))) this.#receive(frame);
      } catch (error) {
        this.fail(new ProviderError("unavailable", `the connection carried stray bytes: ${messageOf(error)}`));
        input.destroy();
        output.end();
      }
    });
  }

  get failure(): Error | undefined {
    return this.#failure;
  }

  get isIdle(): boolean {
    return this.#channels.size === 0;
  }

  async call<Name extends keyof Api>(name: Name, request: RequestOf<Api[Name]>): Promise<ReplyOf<Api[Name]>> {
    const [reply, channel] = await this.#open(name, request);
    channel.destroy();
    return reply;
  }

  /** Resolves once the operation has begun. */
  async stream<Name extends keyof Api>(name: Name, request: RequestOf<Api[Name]>): Promise<Channel> {
    const [, channel] = await this.#open(name, request);
    // A failure that came together with the reply has fired its events before the caller could listen.
    if (channel.errored) throw channel.errored;
    return channel;
  }

  fail(error: Error): void {
    this.#failure ??= error;
    for (const channel of [...this.#channels.values()]) channel.receiveClose(error);
  }

  #open<Name extends keyof Api>(name: Name, request: unknown): Promise<[ReplyOf<Api[Name]>, Channel]> {
    if (this.#failure) return Promise.reject(this.#failure);
    if (this.#channels.size >= this.limits.streams) return Promise.reject(this.#tooMany());
    const id = ++this.#lastId;
    const channel = this.#addChannel(id);
    return new Promise((resolve, reject) => {
      this.#awaitingReply.set(id, (reply) => resolve([reply, channel]));
      channel.once("error", reject);
      this.#send(encodeJsonFrame(KIND.open, id, { name, request }));
    });
  }

  #tooMany(): Error {
    return errorOf({
      kind: "unavailable",
      message: `the link has ${this.limits.streams} streams open`,
      code: "ENOBUFS",
    });
  }

  #send(frame: Buffer): void {
    if (!this.#failure) this.output.write(frame);
  }

  #addChannel(id: number): Channel {
    const { windowBytes, maxWindowBytes, growthBytes } = this.limits;
    let grownBytes = 0;
    const channel = new Channel({
      windowBytes,
      maxWindowBytes,
      mayGrow: (bytes) => {
        if (this.#grownBytes + bytes > growthBytes) return false;
        this.#grownBytes += bytes;
        grownBytes += bytes;
        return true;
      },
      // Runners of format 1 send a whole write on any credit.
      allowsOvershoot: true,
      data: (bytes) => this.#send(encodeFrame(KIND.data, id, bytes)),
      end: () => this.#send(encodeFrame(KIND.end, id)),
      credit: (bytes) => this.#send(encodeJsonFrame(KIND.credit, id, bytes)),
      closed: (error, isComplete) => {
        this.#channels.delete(id);
        this.#grownBytes -= grownBytes;
        this.#awaitingReply.delete(id);
        if (!isComplete) this.#send(encodeJsonFrame(KIND.close, id, failureOf(error ?? "the other end hung up")));
      },
    });
    this.#channels.set(id, channel);
    return channel;
  }

  #skipNoise(bytes: Buffer): Buffer {
    if (!this.#beforeGreeting) return bytes;
    const seen = Buffer.concat([this.#beforeGreeting, bytes]);
    const at = seen.indexOf(GREETING);
    this.#beforeGreeting = at < 0 ? seen.subarray(-GREETING.length) : undefined;
    return seen.subarray(at < 0 ? seen.length : at + GREETING.length);
  }

  #receive({ kind, id, payload }: Frame): void {
    const channel = this.#channels.get(id);
    if (kind === KIND.data) channel?.receiveData(payload);
    else if (kind === KIND.end) channel?.receiveEnd();
    else {
      const value = JSON.parse(payload.toString());
      if (kind === KIND.open) void this.#serve(id, value.name, value.request as never, this.#accept(id));
      else if (kind === KIND.reply) this.#awaitingReply.get(id)?.((value ?? undefined) as never);
      else if (kind === KIND.credit) channel?.receiveCredit(value);
      else channel?.receiveClose(errorOf(value));
    }
  }

  #accept(id: number): Channel {
    const opener = id >= SERVER_IDS ? "server" : "client";
    if (opener === this.role || this.#channels.has(id)) throw new FrameError(`stream ${id} is not the peer's to open`);
    return this.#addChannel(id);
  }

  async #serve(id: number, name: keyof Served & string, request: never, channel: Channel): Promise<void> {
    try {
      if (this.#channels.size > this.limits.streams) throw this.#tooMany();
      if (!this.operations || !Object.hasOwn(this.operations, name)) {
        throw new ProviderError("unsupported", `this job's runner is of an older release, which cannot ${name}`);
      }
      this.#send(encodeJsonFrame(KIND.reply, id, await this.operations[name](request, channel)));
    } catch (error) {
      channel.destroy(error instanceof Error ? error : new Error(messageOf(error)));
    }
  }
}
