import type { Provider } from "@podferry/core";

/** One way of talking to a site. Statuses go into the pod book, which is what callers watch. */
export interface Site extends Omit<Provider, "watch"> {
  /** Settles once the site has been asked about our pods for the first time, whatever came of it. */
  readonly caughtUp: Promise<void>;
}
