import type { PodReport, Provider } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import { reportsIn, reportWhen } from "@podferry/provider-kit";

const KILL_TIMEOUT_MS = 30_000;

/** Kills and forgets every pod that the provider has. */
export async function removePods(provider: Provider): Promise<void> {
  const pods: PodReport[] = [];
  provider.watch((snapshot) => pods.push(...reportsIn(snapshot)))();
  for (const { uid, status } of pods) {
    if (!isTerminal(status)) await provider.delete(uid, { gracePeriodSeconds: 0 });
    const last = await reportWhen(provider, uid, (report) => isTerminal(report.status), KILL_TIMEOUT_MS);
    if (!isTerminal(last?.status)) throw new Error("its pod has not ended yet");
    await provider.forget(uid);
  }
}
