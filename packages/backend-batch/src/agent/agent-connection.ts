import { type Logger, messageOf, ProviderError } from "@podferry/core";
import { type AgentApi, MISSED_PINGS, type ReportFile } from "@podferry/job-runner/protocol";
import { backoffMs } from "@podferry/system/backoff";
import { readFrames } from "@podferry/transport/frames";
import { Link } from "@podferry/transport/link";
import { onSilence } from "@podferry/transport/silence";
import type { Provision } from "../provision/provision.ts";
import { programsOf } from "../provision/provisioned.ts";
import { quoteAll } from "../ssh/quote.ts";
import type { ShellStream, SiteShell } from "../ssh/site-shell.ts";

const BACKOFF = { initialMs: 250, maxMs: 15_000 };
const FAREWELL_MS = 2000;

interface AgentOptions {
  readonly shell: SiteShell;
  readonly provision: Provision;
  readonly pingIntervalMs: number;
  /** Holds this owner's job directories. */
  readonly jobsDir: string;
  readonly log: Logger;
  /** Reports may have been missed before this. If it rejects, the connection is made again. */
  onConnected(link: Link<AgentApi>): Promise<void>;
  onReport(file: ReportFile): void;
}

/** Keeps one agent running on the submit host. All files and streams share its one SSH session. */
export class AgentConnection {
  /** What was on the submit host when the agent started. */
  programs: readonly string[] = [];
  #attempt: Promise<Link<AgentApi>> | undefined;
  #stream: ShellStream | undefined;
  #timer: NodeJS.Timeout | undefined;
  #failures = 0;
  #problem: string | undefined;
  #isClosed = false;

  constructor(private readonly options: AgentOptions) {}

  get problem(): string | undefined {
    return this.#problem;
  }

  /** The first call connects. It waits for an attempt that is under way, and between attempts rejects with the cause. */
  link(): Promise<Link<AgentApi>> {
    this.#attempt ??= this.#start();
    return this.#attempt;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    const stream = this.#stream;
    if (!stream) return;
    stream.stdin.end();
    const impatience = setTimeout(() => stream.close(), FAREWELL_MS);
    await stream.done.catch(() => {});
    clearTimeout(impatience);
  }

  #start(): Promise<Link<AgentApi>> {
    const attempt = this.#connect().catch((error) => Promise.reject(this.#lost(error)));
    attempt.catch(() => {});
    return attempt;
  }

  async #connect(): Promise<Link<AgentApi>> {
    const { shell, provision, jobsDir, pingIntervalMs, onConnected } = this.options;
    const site = await provision({ afresh: true });
    this.programs = programsOf(site);
    const start = `exec "$node" ${quoteAll([site.runnerPath, "agent", jobsDir, String(pingIntervalMs)])}`;
    const stream = await shell.open(`${site.preamble()}\n${start}`);
    this.#stream = stream;
    const link = new Link<AgentApi>(stream.stdout, stream.stdin);
    void stream.done
      .then(
        ({ exitCode, stderr }) => `podferry's agent on the submit host exited with ${exitCode}: ${stderr.trim()}`,
        messageOf,
      )
      .then((cause) => link.fail(new ProviderError("unavailable", cause)));
    const pinging = setInterval(() => link.call("ping", null).catch(() => {}), pingIntervalMs).unref();
    stream.stdout.once("close", () => clearInterval(pinging));
    // By then the agent has ended, so two never share the notifications.
    onSilence(stream.stdout, pingIntervalMs, MISSED_PINGS + 1, () =>
      link.fail(new ProviderError("unavailable", "podferry's agent on the submit host has stopped answering")),
    );
    if (this.#isClosed) stream.close();
    const reports = await link.stream("watch", null);
    await onConnected(link);
    this.#failures = 0;
    this.#problem = undefined;
    this.#relay(reports).catch((error) => {
      this.#attempt = Promise.reject(this.#lost(error));
      this.#attempt.catch(() => {});
    });
    return link;
  }

  async #relay(reports: AsyncIterable<Buffer>): Promise<never> {
    for await (const { payload } of readFrames(reports)) this.options.onReport(JSON.parse(payload.toString()));
    throw new Error("podferry's agent on the submit host stopped reporting");
  }

  #lost(error: unknown): ProviderError {
    const cause = messageOf(error);
    if (!this.#isClosed) {
      this.#stream?.close();
      if (cause !== this.#problem) this.options.log.warn({ cause }, "cannot reach the submit host");
      const delayMs = backoffMs(++this.#failures, BACKOFF);
      this.#timer = setTimeout(() => {
        this.#attempt = this.#start();
      }, delayMs);
    }
    this.#problem = cause;
    return new ProviderError("unavailable", cause, { cause: error });
  }
}
