import type { Settings } from "@podferry/core";

/** A function is called once, before the first check, so it may start a service. */
type Lazy<Value> = Value | (() => Value | Promise<Value>);

export interface ConformanceOptions {
  /** The suite's title. Default: the backend's name. */
  readonly name?: string;
  /** The config's `backend` section as a user writes it, less its `type`. Default: `{}`. */
  readonly config?: Lazy<object>;
  /** Merged into the defaults, section by section. The suite itself shortens the back-off to one second. */
  readonly settings?: Lazy<{ readonly [Section in keyof Settings]?: Partial<Settings[Section]> }>;
  /** A busybox image that runs as root. Default: `busybox:1.36`. */
  readonly image?: Lazy<string>;
  /** The `HOST:PORT` of a registry that holds the lab's small images. Without it, their checks are skipped. */
  readonly registry?: Lazy<string>;
  /** Describes each container, job, process or file that the backend still holds for a pod that was forgotten. */
  readonly leftovers?: (podUid: string) => Promise<readonly string[]>;
  /** The longest wait for any one thing, such as a job's start. Default: 120. */
  readonly timeoutSeconds?: number;
}

export function resolve<Value extends object | string>(
  lazy: Lazy<Value> | undefined,
  fallback: Value,
): Value | Promise<Value> {
  return typeof lazy === "function" ? (lazy as () => Value | Promise<Value>)() : (lazy ?? fallback);
}
