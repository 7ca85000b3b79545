import { hostname } from "node:os";
import { addAbortSignal } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { type LogRequest, ProviderError } from "@podferry/core";
import { atMost } from "@podferry/system/waiting";
import { readFrames } from "@podferry/transport/frames";
import { archivedLog } from "./archive.ts";
import { lastWordsOfSupervisor, startSupervisor } from "./background.ts";
import { type Deletion, deletionOf } from "./deletion.ts";
import { type Change, type RunDefinition, RunState } from "./record.ts";
import type { RunDir } from "./run-dir.ts";
import { connectToRun, type RunLink } from "./socket.ts";

const CONNECT_POLL_MS = 10;
/** One that was suspended with its terminal's Ctrl-Z accepts a connection, and says nothing. */
const ANSWER_MS = 10_000;
const CATCH_UP_MS = 15_000;
const MOST_STARTS = 3;

/** A run as another command sees it. If it has not ended and has no supervisor, one is started. */
export class OpenRun {
  readonly state: RunState;
  /** Why it has no supervisor, so that what is known of it may be out of date. */
  problem: string | undefined;
  #connection: RunLink | undefined;
  #tracking: Promise<void> | undefined;
  #hasSnapshot = false;
  #isClosed = false;

  constructor(
    readonly dir: RunDir,
    definition: RunDefinition,
  ) {
    this.state = new RunState(definition);
  }

  /** Keeps the state current from now on. Resolves once it is, or cannot be. */
  async track({ catchesUp = true } = {}): Promise<void> {
    this.#tracking ??= this.#follow().finally(() => this.state.apply({ run: {} }));
    await atMost(
      ANSWER_MS,
      this.until(() => this.#hasSnapshot),
    );
    if (!this.#hasSnapshot && !this.isOver) {
      this.problem = "its supervisor does not answer; if it was suspended with Ctrl-Z, resume it";
      this.dir.readHistory(this.state);
    } else if (catchesUp)
      await atMost(
        CATCH_UP_MS,
        this.until(() => this.state.run.hasCaughtUp),
      );
  }

  /** No more will be learned. */
  get isOver(): boolean {
    return this.state.run.hasEnded || this.problem !== undefined || this.#isClosed;
  }

  /** Or until the run is over. With `everyMs`, changes that come together share a look. */
  until(holds: () => unknown, { everyMs = 0 } = {}): Promise<void> {
    return new Promise((resolve) => {
      let timer: NodeJS.Timeout | undefined;
      const check = (): void => {
        timer = undefined;
        if (!this.isOver && !holds()) return;
        stop();
        resolve();
      };
      const stop = this.state.onChange(() => {
        if (everyMs === 0) check();
        else if (!timer) timer = setTimeout(check, everyMs);
      });
      check();
    });
  }

  async link(): Promise<RunLink["link"]> {
    await this.until(() => this.#hasSnapshot);
    if (this.#connection && this.problem === undefined) return this.#connection.link;
    throw new ProviderError(
      "unavailable",
      `run ${this.dir.id} ${this.problem ? `cannot go on: ${this.problem}` : "has ended"}`,
    );
  }

  async logs(request: LogRequest, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
    const pod = this.state.pods.get(request.uid);
    if (pod?.isArchived) return archivedLog(this.dir, pod, request);
    const channel = await (await this.link()).stream("logs", request);
    return addAbortSignal(signal, channel.end());
  }

  async delete(deletion: Deletion): Promise<void> {
    if (!this.state.run.hasEnded) {
      const failure = await this.link()
        .then((link) => link.call("delete", deletion))
        .catch((error: unknown) => error);
      if (failure === undefined) return;
      await atMost(
        ANSWER_MS,
        this.until(() => false),
      );
      if (!this.state.run.hasEnded) throw failure;
    }
    const changes = deletionOf(this.state, deletion);
    await this.dir.append(changes);
    for (const change of changes) this.state.apply(change);
    await this.dir.tidy(this.state);
  }

  /** For a run whose backend may never answer again. */
  async abandon(): Promise<void> {
    this.#isClosed = true;
    await atMost(ANSWER_MS, this.#connection?.link.call("quit", null).catch(() => {}) ?? Promise.resolve());
    await this.dir.remove();
  }

  close(): void {
    this.#isClosed = true;
    this.#connection?.close();
  }

  async #follow(): Promise<void> {
    for (let starts = 0; !this.#isClosed && !this.state.run.hasEnded; ) {
      this.#connection = await connectToRun(this.dir);
      if (this.#connection) {
        await this.#read(this.#connection).catch(() => {});
        this.#connection = undefined;
        this.#hasSnapshot = false;
        if (this.state.run.hasCaughtUp) starts = 0;
        continue;
      }
      this.#readFiles();
      const { host = hostname() } = this.state.definition;
      if (this.state.run.hasEnded) return;
      if (host !== hostname()) this.problem = `it belongs to the machine ${host}`;
      else if (starts++ >= MOST_STARTS) this.problem = lastWordsOfSupervisor(this.dir);
      if (this.problem !== undefined) return;
      await this.#start();
    }
  }

  /** As one snapshot, so that listeners do not live through the history again. */
  #readFiles(): void {
    const stored = this.dir.readState();
    const removed = this.state.workloads.map(
      (_, workload): Change => ({ workload, set: { isRemoved: true, endedAtMs: Date.now() } }),
    );
    for (const change of stored?.snapshot() ?? [...removed, { run: { hasEnded: true } }]) this.state.apply(change);
  }

  async #start(): Promise<void> {
    const child = startSupervisor(this.dir);
    while (child.exitCode === null && child.signalCode === null && !this.#isClosed) {
      await sleep(CONNECT_POLL_MS);
      const connection = await connectToRun(this.dir);
      connection?.close();
      if (connection) return;
    }
  }

  async #read({ link, close }: RunLink): Promise<void> {
    if (this.#isClosed) close();
    for await (const { payload } of readFrames(await link.stream("watch", null))) {
      const changes: Change[] = JSON.parse(payload.toString());
      this.#hasSnapshot ||= changes.length === 0;
      for (const change of changes.length > 0 ? changes : [{ run: {} }]) this.state.apply(change);
    }
  }
}
