import type { Provider } from "@podferry/core";
import type { PodRecord } from "./pods/pod-record.ts";

/** One way of talking to a site. Statuses go into the pod registry, which is what callers watch. */
export interface Site
  extends Omit<
    Required<Provider>,
    "watch" | "forget" | "preview" | "catchUp" | "connectNetwork" | "machines" | "allocationUse"
  > {
  /** Settles once the site has been asked about our pods for the first time, whatever came of it. */
  readonly caughtUp: Promise<void>;
  /** Removes an ended pod from the site. */
  cleanUp(record: PodRecord): Promise<void>;
}
