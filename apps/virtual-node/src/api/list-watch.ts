import type { ObjectMeta } from "@podferry/core";
import { repeat } from "@podferry/system/repeat";
import { readLines } from "@podferry/system/streams";
import { ApiError, hasStatus } from "./api-error.ts";
import type { ApiClient } from "./client.ts";

const PAGE_SIZE = "500";
const WATCH_SECONDS = 300;
/** The server sends a bookmark each minute, so a longer silence is a dead connection. */
const SILENCE_MS = 100_000;

interface ApiObject {
  readonly metadata: ObjectMeta;
}

export interface WatchHandler<T> {
  /** The whole collection: at first, and again whenever the watch could not be resumed. */
  listed(items: readonly T[]): void;
  changed(item: T): void;
  deleted(item: T): void;
  /** It is tried again. */
  failed(error: unknown): void;
}

interface Collection {
  readonly path: string;
  readonly fieldSelector: string;
  readonly labelSelector?: string;
}

interface Page<T> {
  readonly metadata: { readonly resourceVersion: string; readonly continue?: string };
  readonly items: readonly T[];
}

type ApiWatchEvent<T> =
  | { readonly type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK"; readonly object: T }
  | { readonly type: "ERROR"; readonly object: { readonly code: number; readonly message: string } };

/** Field management is often half of an object, and nothing here reads it. */
export function slim<T extends ApiObject>(object: T): T {
  const { managedFields: _, ...metadata } = object.metadata;
  return { ...object, metadata };
}

export function named(path: string, name: string): Collection {
  return { path, fieldSelector: `metadata.name=${name.replace(/[\\,=]/g, "\\$&")}` };
}

/** For a collection that is `named`: `seen` gets the one object, or nothing while there is none. */
export function single<T>(seen: (item: T | undefined) => void, failed: (error: unknown) => void): WatchHandler<T> {
  return { listed: ([item]) => seen(item), changed: seen, deleted: () => seen(undefined), failed };
}

export async function list<T extends ApiObject>(
  api: ApiClient,
  { path, fieldSelector, labelSelector = "" }: Collection,
  signal?: AbortSignal,
): Promise<{ readonly items: readonly T[]; readonly version: string }> {
  const items: T[] = [];
  for (let next = ""; ; ) {
    const query = new URLSearchParams({ fieldSelector, labelSelector, limit: PAGE_SIZE, continue: next });
    const page = await api.get<Page<T>>(`${path}?${query}`, signal);
    items.push(...page.items.map(slim));
    if (!page.metadata.continue) return { items, version: page.metadata.resourceVersion };
    next = page.metadata.continue;
  }
}

/** Keeps `handler` current until aborted, through cut connections, throttling and expired watches. */
export function listWatch<T extends ApiObject>(
  api: ApiClient,
  collection: Collection,
  handler: WatchHandler<T>,
  signal: AbortSignal,
): void {
  let version: string | undefined;

  const watch = async (resourceVersion: string): Promise<void> => {
    const seconds = Math.round(WATCH_SECONDS * (1 + Math.random()));
    const { fieldSelector, labelSelector = "" } = collection;
    const query = new URLSearchParams({ fieldSelector, labelSelector, resourceVersion });
    const path = `${collection.path}?${query}&watch=1&allowWatchBookmarks=true&timeoutSeconds=${seconds}`;
    const response = await api.stream(path, SILENCE_MS, signal);
    for await (const line of readLines(response)) {
      if (line === "") continue;
      const event: ApiWatchEvent<T> = JSON.parse(line);
      if (event.type === "ERROR") throw new ApiError(event.object.code, event.object.message);
      if (event.type === "DELETED") handler.deleted(slim(event.object));
      else if (event.type !== "BOOKMARK") handler.changed(slim(event.object));
      version = event.object.metadata.resourceVersion;
    }
  };

  const relist = async (): Promise<string> => {
    const listing = await list<T>(api, collection, signal);
    handler.listed(listing.items);
    return listing.version;
  };

  const step = async (): Promise<number> => {
    version ??= await relist();
    const startedAtMs = Date.now();
    try {
      await watch(version);
    } catch (error) {
      // 410: our version has expired. 504: it lies ahead of the server's, as after a restore.
      if (hasStatus(error, 410, 504)) version = undefined;
      // The end of a watch that worked for a while is routine, and must not add to the back-off.
      else if (error instanceof ApiError || Date.now() - startedAtMs < 1000) throw error;
    }
    return startedAtMs + 1000 - Date.now();
  };

  void repeat(step, (error) => handler.failed(error), signal);
}
