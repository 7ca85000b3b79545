import { setMaxListeners } from "node:events";
import { createInterface } from "node:readline";
import { type Duplex, Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@podferry/core";
import type { HostPort } from "@podferry/system/host-port";
import { untilAborted } from "@podferry/system/waiting";
import { type Channel, type Connect, SESSION_REFUSED } from "./connection.ts";
import { Reconnector } from "./reconnector.ts";
import { type ScriptCall, startScript } from "./script-stream.ts";
import { SessionSlots } from "./session-slots.ts";
import { type RunOptions, type RunResult, ShellError, type ShellStream, type SiteShell } from "./site-shell.ts";

const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_TRIES = 5;
const REFUSAL_PAUSE_MS = 100;

/** A `SiteShell` over any kind of connection. */
export class ConnectedShell implements SiteShell {
  readonly #link: Reconnector;
  readonly #slots: SessionSlots;
  readonly #channels = new Set<Channel>();
  readonly #closing = new AbortController();

  constructor(connect: Connect, maxSessions: number) {
    this.#link = new Reconnector(connect);
    this.#slots = new SessionSlots(maxSessions);
    setMaxListeners(0, this.#closing.signal);
  }

  run(script: string, options: RunOptions = {}): Promise<RunResult> {
    return this.#within(options, async (signal) => {
      // A second later than here, so that the error names the time-out.
      const limitSeconds = Math.ceil((options.timeoutMs ?? DEFAULT_TIMEOUT_MS) / 1000) + 1;
      const { args = [], stdin = "", onLine } = options;
      const stream = await this.#start({ script, args, interactive: false, limitSeconds }, signal);
      if (onLine) createInterface({ input: stream.stdout }).on("line", onLine);
      if (stdin instanceof Readable) stdin.on("error", () => stream.close()).pipe(stream.stdin);
      else stream.stdin.end(stdin);
      try {
        const [stdout, result] = await untilAborted(Promise.all([buffer(stream.stdout), stream.done]), signal);
        return { ...result, stdout };
      } catch (error) {
        stream.close();
        throw new ShellError("unknown", messageOf(error), { cause: error });
      }
    });
  }

  open(script: string, options: RunOptions = {}): Promise<ShellStream> {
    const call = { script, args: options.args ?? [], interactive: true };
    return this.#within(options, (signal) => this.#start(call, signal));
  }

  forward(to: HostPort, timeoutMs: number): Promise<Duplex> {
    return this.#within({ timeoutMs }, async (signal) => {
      signal.throwIfAborted();
      const link = this.#link.get();
      if (!(await (await untilAborted(link, signal)).isAlive())) await this.#link.drop(link);
      const opening = this.#link.get().then((connection) => connection.forward(to));
      opening.then(
        (stream) => signal.aborted && stream.destroy(),
        () => {},
      );
      return untilAborted(opening, signal);
    });
  }

  async close(): Promise<void> {
    this.#closing.abort(new Error("the connection to the site has been closed"));
    for (const channel of this.#channels) channel.close();
    await this.#link.drop();
  }

  async #within<T>(options: RunOptions, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const { timeoutMs = DEFAULT_TIMEOUT_MS } = options;
    const limit = new AbortController();
    const timer = setTimeout(
      () => limit.abort(new Error(`the site did not answer in ${timeoutMs / 1000} s`)),
      timeoutMs,
    );
    const causes = [this.#closing.signal, options.signal ?? []].flat();
    const abort = (): void => limit.abort(causes.find((cause) => cause.aborted)?.reason);
    for (const cause of causes) cause.addEventListener("abort", abort);
    if (causes.some((cause) => cause.aborted)) abort();
    try {
      return await work(limit.signal);
    } finally {
      clearTimeout(timer);
      for (const cause of causes) cause.removeEventListener("abort", abort);
    }
  }

  async #start(call: ScriptCall, signal: AbortSignal): Promise<ShellStream> {
    for (let tries = 1; ; tries++) {
      const free = await this.#slots.take(call.interactive ? "stream" : "run", signal).catch((error) => {
        const busy = `all ${this.#slots.limit} SSH sessions stayed in use; the site's MaxSessions allows no more`;
        throw new ShellError(
          "not-run",
          this.#closing.signal.aborted ? messageOf(error) : `${messageOf(error)}: ${busy}`,
        );
      });
      try {
        const stream = await this.#attempt(call, free, signal, tries < MAX_TRIES);
        if (stream !== undefined) return stream;
      } catch (error) {
        throw new ShellError("not-run", messageOf(error), { cause: error });
      }
    }
  }

  /** Resolves to nothing if the script was not sent, for a reason that trying again can cure. */
  async #attempt(
    call: ScriptCall,
    free: () => void,
    signal: AbortSignal,
    mayRetry: boolean,
  ): Promise<ShellStream | undefined> {
    let channel: Channel | undefined;
    try {
      signal.throwIfAborted();
      const link = this.#link.get();
      const connection = await untilAborted(link, signal);
      const attempt = startScript(connection, call);
      channel = attempt.channel;
      this.#channels.add(channel);
      try {
        return await untilAborted(attempt.stream, signal);
      } catch (error) {
        channel.close();
        this.#channels.delete(channel);
        if (signal.aborted || !mayRetry) throw error;
        if (SESSION_REFUSED.test(messageOf(error))) {
          this.#slots.learn(this.#channels.size);
          return await sleep(REFUSAL_PAUSE_MS, undefined);
        }
        if (await connection.isAlive()) throw error;
        await this.#link.drop(link);
        return undefined;
      }
    } finally {
      void Promise.resolve(channel?.closed).then(() => {
        if (channel) this.#channels.delete(channel);
        free();
      });
    }
  }
}
