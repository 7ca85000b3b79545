/** Breaks something, awaits `meanwhile`, and mends it. */
export type Fault = (meanwhile: () => Promise<void>) => Promise<void>;

export interface Ground {
  /** Unique to the run. */
  readonly tag: string;
  /** On the ordinary disk, and removed at the end. */
  readonly dir: string;
  /** On the disk that is filled. */
  readonly smallDir: string;
}

/** A backend, the real service behind it, and the ways in which that can fail. */
export interface Site {
  readonly backend: object;
  /** The config's section. */
  readonly images?: object;
  /** A directory that pods can mount and the harness can read. */
  readonly ledgerDir: string;
  /** Where else than in the state directory the backend keeps files. */
  readonly remoteDirs: readonly string[];
  readonly faults: Readonly<Record<string, Fault>>;
  /** The fault in which the service itself can lose a container's outcome. Pods that it hits so are counted apart. */
  readonly lossyFault?: string;
  /** The containers or jobs of these pods that still exist. */
  leftovers(uids: readonly string[]): Promise<string[]>;
  close(): Promise<void>;
}
