import type { CacheLimits } from "./cache/retention.ts";

/** Plain JSON. */
export interface CacheSettings {
  readonly dir: string;
  /** As OCI names it, such as `amd64`. */
  readonly architecture: string;
  readonly insecureRegistries: readonly string[];
  readonly limits: CacheLimits;
  /** The program that fetches `oras://` and `library://` names. */
  readonly apptainer?: string;
}

const GIB = 2 ** 30;
const DAY_MS = 24 * 60 * 60_000;

/** The config's `backend.imageCache`. */
export const IMAGE_CACHE_DEFAULTS = { maxGiB: 50, maxUnusedDays: 30, maxLayerGiB: 64 };

export function cacheLimitsOf({ maxGiB, maxUnusedDays, maxLayerGiB }: typeof IMAGE_CACHE_DEFAULTS): CacheLimits {
  return { maxBytes: maxGiB * GIB, maxUnusedMs: maxUnusedDays * DAY_MS, maxLayerBytes: maxLayerGiB * GIB };
}

export const DEFAULT_CACHE_LIMITS: CacheLimits = cacheLimitsOf(IMAGE_CACHE_DEFAULTS);

/** From the name that `uname -m` gives. */
export function ociArchitecture(name: string): string {
  return name === "x86_64" ? "amd64" : name === "aarch64" ? "arm64" : name;
}
