import { type Logger, messageOf } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import { submit, type UpstreamLink } from "./submit.ts";

const MAX_CONCURRENT_CREATES = 4;

/** Gives each held pod that is added one attempt, a few at a time. */
export class SubmitQueue {
  readonly #due = new Set<string>();
  readonly #underWay = new Map<string, Promise<void>>();

  constructor(
    private readonly link: UpstreamLink,
    private readonly log: Logger,
    private readonly closing: AbortSignal,
  ) {}

  add(uids: readonly string[]): void {
    for (const uid of uids) this.#due.add(uid);
    for (const uid of this.#due) {
      if (this.#underWay.size >= MAX_CONCURRENT_CREATES || this.closing.aborted) return;
      this.#due.delete(uid);
      const record = this.link.book.get(uid);
      if (record?.stage !== "held" || isTerminal(record.status) || this.#underWay.has(uid)) continue;
      const attempt = submit(this.link, uid)
        .catch((error: unknown) => this.log.error({ uid, error: messageOf(error) }, "cannot record a create"))
        .finally(() => {
          this.#underWay.delete(uid);
          this.add([]);
        });
      this.#underWay.set(uid, attempt);
    }
  }

  isUnderWay(uid: string): boolean {
    return this.#underWay.has(uid);
  }

  async idle(): Promise<void> {
    await Promise.all(this.#underWay.values());
  }
}
