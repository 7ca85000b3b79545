import type { IncomingMessage } from "node:http";
import { createInterface } from "node:readline";
import { parseJson } from "@podferry/system/json";
import type { Daemon } from "./daemon.ts";
import type { KnownExit } from "./exits.ts";
import { LABELS } from "./labels.ts";

interface ContainerEvent {
  readonly Action?: string;
  readonly Actor?: { readonly Attributes?: { readonly name?: string; readonly exitCode?: string } };
  readonly timeNano?: number;
}

/**
 * Docker announces an exit before it stores it. Stopped in between, it comes back with a code of its own making: 255,
 * or even 0 for a container that failed. So what it announced is kept, and counts for more than what it stored.
 */
export class ExitCache {
  readonly #exits = new Map<string, KnownExit>();
  readonly #outOfMemory = new Set<string>();
  readonly #closing = new AbortController();
  #subscription: Promise<void> | undefined;

  constructor(
    private readonly daemon: Daemon,
    private readonly ownerId: string,
  ) {}

  /** Resolves once no exit can pass unheard, until the daemon next stops. */
  listen(): Promise<void> {
    // `since` replays the daemon's latest events, among them any that came while this request was on its way.
    const filters = {
      type: ["container"],
      event: ["oom", "die", "destroy"],
      label: [`${LABELS.owner}=${this.ownerId}`],
    };
    this.#subscription ??= this.daemon
      .ask(() => this.daemon.stream("GET", "/events", { since: 1, filters }, this.#closing.signal))
      .then(
        (events) => this.#read(events),
        (error: unknown) => {
          this.#subscription = undefined;
          throw error;
        },
      );
    return this.#subscription;
  }

  of(fullName: string): KnownExit | undefined {
    const exit = this.#exits.get(fullName);
    return exit && this.#outOfMemory.has(fullName) ? { ...exit, reason: "OOMKilled" } : exit;
  }

  close(): void {
    this.#closing.abort();
  }

  #read(events: IncomingMessage): void {
    events.once("close", () => {
      this.#subscription = undefined;
    });
    createInterface({ input: events })
      .on("line", (line) => this.#take((parseJson(line) ?? {}) as ContainerEvent))
      .on("error", () => {});
  }

  #take({ Action, Actor, timeNano = 0 }: ContainerEvent): void {
    const { name = "", exitCode } = Actor?.Attributes ?? {};
    if (Action === "oom") this.#outOfMemory.add(name);
    if (Action === "die" && exitCode !== undefined)
      this.#exits.set(name, { outcome: "exited", exitCode: Number(exitCode), finishedAtMs: Math.ceil(timeNano / 1e6) });
    if (Action !== "destroy") return;
    this.#exits.delete(name);
    this.#outOfMemory.delete(name);
  }
}
