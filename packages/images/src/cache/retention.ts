export interface CacheLimits {
  readonly maxBytes: number;
  readonly maxUnusedMs: number;
  /** Of one layer, unpacked. */
  readonly maxLayerBytes: number;
}

export interface CachedImage {
  readonly key: string;
  readonly usedAtMs: number;
  /** The keys of its layers. */
  readonly parts: readonly string[];
}

interface Inventory {
  readonly images: readonly CachedImage[];
  readonly bytesByKey: ReadonlyMap<string, number>;
  readonly held: ReadonlySet<string>;
}

/** Between a pull and the hold of the pod that asked for it. */
const GRACE_MS = 5000;

/** What is held stays, even past the limits. Of the rest, the most recently used images stay while they fit. */
export function keysToKeep({ images, bytesByKey, held }: Inventory, limits: CacheLimits, nowMs: number): Set<string> {
  const kept = new Set<string>();
  let keptBytes = 0;
  const missing = (keys: readonly string[]): string[] => [...new Set(keys)].filter((key) => !kept.has(key));
  const bytesOf = (keys: readonly string[]): number => keys.reduce((sum, key) => sum + (bytesByKey.get(key) ?? 0), 0);
  const keep = (keys: readonly string[]): void => {
    keptBytes += bytesOf(missing(keys));
    for (const key of keys) kept.add(key);
  };
  keep([...held]);
  for (const { key, parts, usedAtMs } of images)
    if (held.has(key) || nowMs - usedAtMs < GRACE_MS) keep([key, ...parts]);
  for (const { key, parts, usedAtMs } of images.toSorted((a, b) => b.usedAtMs - a.usedAtMs)) {
    const keys = missing([key, ...parts]);
    if (nowMs - usedAtMs <= limits.maxUnusedMs && keptBytes + bytesOf(keys) <= limits.maxBytes) keep(keys);
  }
  return kept;
}
