import { type ConfigMap, messageOf, type ObjectMeta, type Secret } from "@podferry/core";
import { repeat } from "@podferry/system/repeat";
import type { ApiClient } from "../api/client.ts";
import { list, listWatch, named, single } from "../api/list-watch.ts";
import { pathIn } from "../api/paths.ts";

/** The next pod of a workflow will want the same objects, and should not wait for them. */
const LINGER_MS = 30_000;
/** Each watch costs a connection. Objects past this many are read at intervals instead. */
const MAX_WATCHES = 500;
const POLL_INTERVAL_MS = 60_000;

export type ObjectResource = "configmaps" | "secrets";
type Stored = (ConfigMap | Secret) & { readonly metadata: ObjectMeta };

export interface CachedObject {
  readonly resource: ObjectResource;
  readonly name: string;
  /** Until then, nobody knows whether the object exists. */
  readonly loaded: boolean;
  readonly object: Stored | undefined;
  /** Why it is not loaded. */
  readonly problem: string | undefined;
}

interface Entry<User> extends CachedObject {
  problem: string | undefined;
  readonly key: string;
  readonly users: Set<User>;
  readonly stop: AbortController;
  linger?: NodeJS.Timeout;
}

/** The ConfigMaps and Secrets that our pods use, each followed once however many use it. */
export class ObjectCache<User> {
  private readonly entries = new Map<string, Entry<User>>();
  private watches = 0;

  constructor(
    private readonly api: ApiClient,
    private readonly onChange: (user: User) => void,
    signal: AbortSignal,
  ) {
    signal.addEventListener("abort", () => {
      for (const entry of this.entries.values()) entry.stop.abort();
    });
  }

  get size(): number {
    return this.entries.size;
  }

  acquire(user: User, resource: ObjectResource, namespace: string, name: string): CachedObject {
    const key = `${pathIn(namespace, resource)}/${name}`;
    let entry = this.entries.get(key);
    if (entry === undefined) {
      const unloaded = { loaded: false, object: undefined, problem: undefined };
      entry = { key, resource, name, ...unloaded, users: new Set(), stop: new AbortController() };
      this.entries.set(key, entry);
      this.follow(entry, namespace);
    }
    clearTimeout(entry.linger);
    entry.users.add(user);
    return entry;
  }

  release(user: User, object: CachedObject): void {
    const entry = object as Entry<User>;
    if (!entry.users.delete(user) || entry.users.size > 0) return;
    entry.linger = setTimeout(() => {
      this.entries.delete(entry.key);
      entry.stop.abort();
    }, LINGER_MS).unref();
  }

  private follow(entry: Entry<User>, namespace: string): void {
    const notify = (): void => {
      for (const user of entry.users) this.onChange(user);
    };
    const set = (object: Stored | undefined): void => {
      if (entry.loaded && entry.object?.metadata.resourceVersion === object?.metadata.resourceVersion) return;
      Object.assign(entry, { loaded: true, object, problem: undefined });
      notify();
    };
    const handler = single(set, (error) => {
      if (entry.loaded || entry.problem === messageOf(error)) return;
      entry.problem = messageOf(error);
      notify();
    });
    const collection = named(pathIn(namespace, entry.resource), entry.name);
    const { signal } = entry.stop;
    const watchOrPoll = async (): Promise<number> => {
      if (this.watches >= MAX_WATCHES) {
        handler.listed((await list<Stored>(this.api, collection, signal)).items);
        return POLL_INTERVAL_MS;
      }
      this.watches++;
      listWatch(this.api, collection, handler, signal);
      await new Promise((resolve) => signal.addEventListener("abort", resolve));
      this.watches--;
      return 0;
    };
    void repeat(watchOrPoll, handler.failed, signal);
  }
}
