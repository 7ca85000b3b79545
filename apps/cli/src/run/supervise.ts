import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, type Pod, type PodReport, type Provider } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import { timestamp } from "@podferry/core/text";
import { reportsIn } from "@podferry/provider-kit";
import { ContainerLogs } from "./container-logs.ts";
import type { Interrupts } from "./interrupts.ts";
import { note } from "./note.ts";
import type { Output } from "./output.ts";

const HEALTH_INTERVAL_MS = 5000;
const DELETE_RETRY_MS = 2000;

/** To be called once the pod has been accepted. Resolves when it has ended, and all its output is printed. */
type UntilEnded = (interrupts: Interrupts) => Promise<Pod>;

function writeToStderr(lines: Buffer): Promise<void> {
  return new Promise((resolve) => process.stderr.write(lines, () => resolve()));
}

/** Says when the backend goes away and comes back. The result stops it. */
function watchHealth(provider: Provider): () => void {
  let wasReachable = true;
  const timer = setInterval(async () => {
    const health = await provider.health();
    if (health.reachable === wasReachable) return;
    wasReachable = health.reachable;
    note(health.reachable ? "the backend is reachable again" : `waiting for the backend: ${health.cause}`);
  }, HEALTH_INTERVAL_MS);
  return () => clearInterval(timer);
}

function onAbort(signal: AbortSignal, listener: () => void): void {
  if (signal.aborted) listener();
  else signal.addEventListener("abort", listener);
}

/** Starts to watch before the pod is created, so that no status or event is missed. */
export function supervise(provider: Provider, given: Pod, output: Output, isOneOfSeveral: boolean): UntilEnded {
  const { uid, name } = given.metadata;
  const subject = isOneOfSeveral ? name : "the pod";
  const abandonLogs = new AbortController();
  const logs = new ContainerLogs(provider, writeToStderr, abandonLogs.signal, isOneOfSeveral ? `${name}/` : "");
  let pod = given;
  let jobId: string | undefined;
  const hasEnded = (): boolean => isTerminal(pod.status);

  const ended = new Promise<void>((resolve) => {
    const report = (reported: PodReport): void => {
      if (reported.uid !== uid) return;
      if (reported.jobId !== undefined && reported.jobId !== jobId)
        note(`${isOneOfSeveral ? `${name} ` : ""}submitted as job ${reported.jobId}`);
      jobId = reported.jobId;
      if (JSON.stringify(reported.status) === JSON.stringify(pod.status)) return;
      pod = { ...pod, status: reported.status };
      output.changed(pod);
      logs.changed(pod);
      if (hasEnded()) resolve();
    };
    provider.watch((change) => {
      reportsIn(change).forEach(report);
      if (change.type === "event" && change.event.uid === uid) output.event(change.event);
    });
  });

  async function deletePod(gracePeriodSeconds: number, announcement: string): Promise<void> {
    if (hasEnded()) return abandonLogs.abort();
    note(announcement);
    const deletionTimestamp = timestamp(Date.now() + gracePeriodSeconds * 1000);
    pod = { ...pod, metadata: { ...pod.metadata, deletionTimestamp, deletionGracePeriodSeconds: gracePeriodSeconds } };
    if (pod.status !== undefined) output.changed(pod);
    while (!hasEnded()) {
      try {
        return await provider.delete(uid, { gracePeriodSeconds });
      } catch (error) {
        note(`could not stop the pod yet: ${messageOf(error)}`);
        await sleep(DELETE_RETRY_MS);
      }
    }
  }

  return async ({ stop, kill }) => {
    const grace = given.spec.terminationGracePeriodSeconds ?? 0;
    onAbort(stop, () => deletePod(grace, `stopping ${subject}, within ${grace} s; interrupt again to kill it`));
    onAbort(kill, () => deletePod(0, `killing ${subject}`));
    const stopWatchingHealth = watchHealth(provider);
    await ended;
    await logs.drained();
    stopWatchingHealth();
    output.ended(pod);
    return pod;
  };
}
