import type { Provider } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";

const KILL_TIMEOUT_MS = 30_000;

/** Kills and forgets every pod that the provider has. */
export async function removePods(provider: Provider): Promise<void> {
  const unfinished = new Set<string>();
  const uids = new Set<string>();
  let onChange = (): void => {};
  const unwatch = provider.watch((change) => {
    const reports = change.type === "snapshot" ? change.pods : change.type === "status" ? [change.pod] : [];
    for (const { uid, status } of reports) {
      uids.add(uid);
      if (isTerminal(status)) unfinished.delete(uid);
      else unfinished.add(uid);
    }
    onChange();
  });
  let timer: NodeJS.Timeout | undefined;
  try {
    for (const uid of [...unfinished]) await provider.delete(uid, { gracePeriodSeconds: 0 });
    await new Promise<void>((resolve, reject) => {
      timer = setTimeout(() => reject(new Error("its pod has not ended yet")), KILL_TIMEOUT_MS);
      onChange = () => unfinished.size === 0 && resolve();
      onChange();
    });
    for (const uid of uids) await provider.forget(uid);
  } finally {
    clearTimeout(timer);
    unwatch();
  }
}
