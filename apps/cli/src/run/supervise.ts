import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, type Pod, type PodReport, type Provider } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import { timestamp } from "@podferry/core/text";
import { reportsIn } from "@podferry/provider-kit";
import { ContainerLogs } from "./container-logs.ts";
import type { Interrupts } from "./interrupts.ts";
import { note } from "./note.ts";
import type { Output } from "./output.ts";

const DELETE_RETRY_MS = 2000;

/** To be called once the pod has been accepted. Resolves when it has ended, and all its output is printed. */
type UntilEnded = (interrupts: Interrupts) => Promise<Pod>;

function writeToStderr(lines: Buffer): Promise<void> {
  return new Promise((resolve) => process.stderr.write(lines, () => resolve()));
}

/** The result stops listening. */
function onAbort(signal: AbortSignal, listener: () => void): () => void {
  if (signal.aborted) listener();
  else signal.addEventListener("abort", listener);
  return () => signal.removeEventListener("abort", listener);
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

  const tell = output.isQuiet ? (): void => {} : note;
  let stopWatching = (): void => {};
  const ended = new Promise<void>((resolve) => {
    const report = (reported: PodReport): void => {
      if (reported.uid !== uid) return;
      if (reported.jobId !== undefined && reported.jobId !== jobId)
        tell(`${isOneOfSeveral ? `${name} ` : ""}submitted as job ${reported.jobId}`);
      jobId = reported.jobId;
      if (JSON.stringify(reported.status) === JSON.stringify(pod.status)) return;
      pod = { ...pod, status: reported.status };
      output.changed(pod);
      logs.changed(pod);
      if (hasEnded()) resolve();
    };
    stopWatching = provider.watch((change) => {
      reportsIn(change).forEach(report);
      if (change.type === "event" && change.event.uid === uid) output.event(change.event);
    });
  });

  async function deletePod(gracePeriodSeconds: number, announcement: string): Promise<void> {
    if (hasEnded()) return abandonLogs.abort();
    tell(announcement);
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
    const listeners = [
      onAbort(stop, () => deletePod(grace, `stopping ${subject}, within ${grace} s; interrupt again to kill it`)),
      onAbort(kill, () => deletePod(0, `killing ${subject}`)),
    ];
    await ended;
    await logs.drained();
    for (const stopListening of [stopWatching, ...listeners]) stopListening();
    output.ended(pod);
    return pod;
  };
}
