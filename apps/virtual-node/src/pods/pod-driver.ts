import type { Pod, PodInput, PodStatus, Provider } from "@podferry/core";
import { endedStatus, hasStartedAny, isTerminal } from "@podferry/core/status";
import type { OutageTolerations } from "./outage-tolerations.ts";
import { digestOf, type PodInputs } from "./pod-inputs.ts";
import { JOB_ID_ANNOTATION } from "./status-patch.ts";
import type { TrackedPod } from "./tracked-pod.ts";
import { lostStatus, refusedStatus, verdictBeforeCreate, wasTaken } from "./verdicts.ts";

/** A refusal can pass, as when another pod had the port. */
const HELD_RETRY_MS = 15_000;

interface PodDriverOptions {
  readonly provider: Provider;
  readonly inputs: PodInputs;
  readonly tolerations: OutageTolerations;
  readonly onVerdict: (tracked: TrackedPod, status: PodStatus) => void;
  readonly onRemoved: (tracked: TrackedPod) => void;
  readonly driveAfter: (tracked: TrackedPod, delayMs: number) => void;
}

/** Makes the provider follow what the API server says of a pod. Each call works from the present state alone. */
export class PodDriver {
  constructor(private readonly options: PodDriverOptions) {}

  async drive(tracked: TrackedPod): Promise<void> {
    const { pod } = tracked;
    if (pod === undefined || tracked.gone) return this.remove(tracked);
    if (tracked.ended) return this.options.inputs.release(tracked);
    if (!tracked.accepted && wasTaken(pod) && (await this.offerAgain(tracked, pod)) !== "lost") return;
    if (pod.metadata.deletionTimestamp || isTerminal(pod.status)) {
      await this.stop(tracked);
      if (!tracked.accepted) return this.options.onVerdict(tracked, endedStatus(pod, pod.status, { atMs: Date.now() }));
    }
    await (tracked.accepted ? this.update(tracked, pod) : this.create(tracked, pod));
  }

  /** For a pod whose record the provider has lost. Its first report brings us back, and so do objects that it waits for. */
  private async offerAgain(tracked: TrackedPod, pod: Pod): Promise<"adopted" | "waiting" | "lost"> {
    const { provider } = this.options;
    const jobId = pod.metadata.annotations?.[JOB_ID_ANNOTATION];
    const hasEnded = isTerminal(pod.status);
    // One that has ended is worth it only for its logs.
    if (!provider.adopt || (hasEnded && jobId === undefined && !hasStartedAny(pod.status))) return "lost";
    const input = hasEnded || pod.metadata.deletionTimestamp ? { pod } : await this.gather(tracked, pod);
    if (input === undefined) return "waiting";
    if (!(await provider.adopt(input, jobId))) return "lost";
    tracked.accepted = true;
    tracked.inputDigest = digestOf(input);
    return "adopted";
  }

  private async create(tracked: TrackedPod, pod: Pod): Promise<void> {
    const { provider, onVerdict, driveAfter } = this.options;
    const verdict = verdictBeforeCreate(pod, Date.now());
    if (verdict) return onVerdict(tracked, verdict);
    const input = await this.gather(tracked, pod);
    if (input === undefined || input.pod.metadata.deletionTimestamp) return;
    const result = await provider.create(input);
    switch (result.outcome) {
      case "accepted":
        tracked.accepted = true;
        tracked.verdict = undefined;
        tracked.inputDigest = digestOf(input);
        return;
      case "refused":
        onVerdict(tracked, refusedStatus(pod, result.refusals, Date.now()));
        return driveAfter(tracked, HELD_RETRY_MS);
      case "deleted":
        return onVerdict(tracked, lostStatus(pod, undefined, Date.now()));
    }
  }

  private async update(tracked: TrackedPod, pod: Pod): Promise<void> {
    const input = await this.gather(tracked, pod);
    if (input === undefined) return;
    const digest = digestOf(input);
    if (digest === tracked.inputDigest) return;
    await this.options.provider.update(input);
    tracked.inputDigest = digest;
  }

  private async gather(tracked: TrackedPod, pod: Pod): Promise<PodInput | undefined> {
    const { inputs, tolerations, driveAfter } = this.options;
    // Before the provider gets the pod, since a later change of its spec would cost an update there.
    const granting = tolerations.grant(tracked, pod);
    const input = await inputs.gather(tracked, pod, granting);
    const dueMs = [await granting, tracked.issued?.renewAtMs].filter((atMs) => atMs !== undefined);
    const waitMs = Math.min(...dueMs) - Date.now();
    if (Number.isFinite(waitMs)) driveAfter(tracked, Math.max(waitMs, 0) + 1);
    return tracked.gone ? undefined : input;
  }

  /** Even a forced delete leaves a second, as on a kubelet. */
  private async stop(tracked: TrackedPod): Promise<void> {
    const { pod, gone } = tracked;
    const ownSeconds = gone ? undefined : pod?.spec.terminationGracePeriodSeconds;
    const gracePeriodSeconds = Math.max(pod?.metadata.deletionGracePeriodSeconds ?? ownSeconds ?? 1, 1);
    if (tracked.graceSeconds !== undefined && tracked.graceSeconds <= gracePeriodSeconds) return;
    await this.options.provider.delete(tracked.uid, { gracePeriodSeconds });
    tracked.graceSeconds = gracePeriodSeconds;
  }

  private async remove(tracked: TrackedPod): Promise<void> {
    const { provider, inputs, onRemoved } = this.options;
    inputs.release(tracked);
    if (!tracked.ended) await this.stop(tracked);
    // Its final report brings us back here.
    if (tracked.accepted && !tracked.ended) return;
    if (tracked.accepted) await provider.forget(tracked.uid);
    onRemoved(tracked);
  }
}
