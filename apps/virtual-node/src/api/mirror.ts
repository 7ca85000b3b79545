import { type Logger, messageOf, type ObjectMeta } from "@podferry/core";
import type { ApiClient } from "./client.ts";
import { listWatch } from "./list-watch.ts";

interface MirrorOptions<Item, Kept> {
  readonly path: string;
  readonly labelSelector?: string;
  /** The keys under which `under` finds an item. */
  readonly keysOf: (item: Item) => readonly string[];
  readonly keep: (item: Item) => Kept;
  readonly onChange?: () => void;
}

export interface MirrorContext {
  readonly api: ApiClient;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

/** A copy of a collection that follows the API server's. */
export class Mirror<Item extends { readonly metadata: ObjectMeta }, Kept = Item> {
  isLoaded = false;
  readonly #keys = new Map<string, readonly string[]>();
  readonly #index = new Map<string, Map<string, Kept>>();

  constructor(
    { api, log, signal }: MirrorContext,
    private readonly options: MirrorOptions<Item, Kept>,
  ) {
    const { path, labelSelector, onChange = () => {} } = options;
    const andTell = (change: (item: Item) => void) => (item: Item) => {
      change(item);
      onChange();
    };
    const handler = {
      listed: (items: readonly Item[]) => {
        this.#keys.clear();
        this.#index.clear();
        for (const item of items) this.#set(item);
        this.isLoaded = true;
        onChange();
      },
      changed: andTell((item) => this.#set(item)),
      deleted: andTell((item) => this.#delete(item)),
      failed: (error: unknown) => log.warn({ error: messageOf(error) }, `cannot watch ${path}`),
    };
    listWatch<Item>(api, { path, fieldSelector: "", labelSelector }, handler, signal);
  }

  keys(): string[] {
    return [...this.#index.keys()];
  }

  under(key: string): Kept[] {
    return [...(this.#index.get(key)?.values() ?? [])];
  }

  #set(item: Item): void {
    const uid = item.metadata.uid ?? "";
    const keys = this.options.keysOf(item);
    this.#delete(item);
    this.#keys.set(uid, keys);
    for (const key of keys) this.#index.set(key, (this.#index.get(key) ?? new Map()).set(uid, this.options.keep(item)));
  }

  #delete({ metadata: { uid = "" } }: Item): void {
    for (const key of this.#keys.get(uid) ?? []) {
      this.#index.get(key)?.delete(uid);
      if (this.#index.get(key)?.size === 0) this.#index.delete(key);
    }
    this.#keys.delete(uid);
  }
}
