/** Breaks something, awaits `meanwhile`, and mends it. */
export type Fault = (meanwhile: () => Promise<void>) => Promise<void>;

/** A job that a fault had the scheduler end. */
export interface Interruption {
  readonly jobId: string;
  /** Text that holds the pod's uid, if the job is that pod's own. */
  readonly job: string;
  /** The only reason with which its pod may fail. */
  readonly reason: "JobPreempted" | "JobNodeLost";
}

export interface Ground {
  /** Which of the lab's private copies of a service to use, and break. */
  readonly instance: number;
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
  /** Pods then go to its pool `small`, or come in gangs where that is among these. */
  readonly sharing?: readonly ("pool" | "gang")[];
  /** The config's section. */
  readonly images?: object;
  /** A directory that pods can mount and the harness can read. */
  readonly ledgerDir: string;
  /** Where else than in the state directory the backend keeps files. */
  remoteDirs(): readonly string[];
  /** The compute nodes' own disks. A node that dies cannot tidy them, but no secret may be there. */
  readonly nodeDisks?: readonly string[];
  readonly faults: Readonly<Record<string, Fault>>;
  /** By the scheduler's own account, never by podferry's. */
  interruptions?(): Promise<readonly Interruption[]>;
  /** The containers or jobs of these pods that still exist. */
  leftovers(uids: readonly string[]): Promise<string[]>;
  close(): Promise<void>;
}
