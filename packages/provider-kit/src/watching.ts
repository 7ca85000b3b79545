import type { PodReport, Provider, WatchEvent } from "@podferry/core";
import { atMost } from "@podferry/system/waiting";

export function reportsIn(change: WatchEvent): readonly PodReport[] {
  return change.type === "snapshot" ? change.pods : change.type === "status" ? [change.pod] : [];
}

/** The pod's report once `holds` for it, or its latest when the time is up. */
export async function reportWhen(
  provider: Provider,
  uid: string,
  holds: (report: PodReport) => boolean,
  timeoutMs = Number.POSITIVE_INFINITY,
): Promise<PodReport | undefined> {
  let latest: PodReport | undefined;
  let unwatch = (): void => {};
  const held = new Promise<void>((resolve) => {
    unwatch = provider.watch((change) => {
      if (!latest || !holds(latest)) latest = reportsIn(change).find((report) => report.uid === uid) ?? latest;
      if (latest && holds(latest)) resolve();
    });
  });
  await atMost(timeoutMs, held).finally(unwatch);
  return latest;
}
