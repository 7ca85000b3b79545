import { type LogRequest, messageOf, ProviderError } from "@podferry/core";
import { hasStartedAny, isTerminal } from "@podferry/core/status";
import { removeTree } from "@podferry/system/files";
import { archivedLog, archiveLogs } from "./archive.ts";
import type { RunContext } from "./context.ts";
import type { PodRecord } from "./record.ts";

/** Of a backend that is reachable, and still cannot give a pod's logs. */
const MOST_ARCHIVE_FAILURES = 5;

/** Takes each pod that the provider has through its delete, its end and the copy of its logs, and then has it forgotten. */
export class PodSync {
  /** These three are by UID. */
  readonly #sentGrace = new Map<string, number>();
  readonly #archiveFailures = new Map<string, number>();
  readonly #readers = new Map<string, Set<unknown>>();

  constructor(
    private readonly context: RunContext,
    private readonly wake: (uid: string) => void,
  ) {}

  async step(uid: string): Promise<void> {
    const { state, provider, created, store, dir } = this.context;
    const pod = state.pods.get(uid);
    if (!pod) return;
    if (pod.isRemoved) await removeTree(dir.logsOf(uid));
    if (!isTerminal(pod.status)) return this.#sendDeletion(pod);
    if (pod.endedAtMs === undefined) return this.#end(pod);
    if (!pod.isArchived) {
      if (!pod.isRemoved) await this.#archive(pod);
      return store({ pod: uid, set: { isArchived: true } });
    }
    if (!created.has(uid) || this.#readers.has(uid)) return;
    await provider.forget(uid);
    created.delete(uid);
    this.#sentGrace.delete(uid);
  }

  /** The provider keeps a pod for as long as one of its logs is being read there. */
  async logs(request: LogRequest, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
    const { state, provider, dir } = this.context;
    const { uid } = request;
    const pod = state.pods.get(uid);
    if (!pod) throw new ProviderError("not-found", `pod ${uid} not found`);
    if (pod.isArchived) return archivedLog(dir, pod, request);
    const readers = this.#readers.get(uid) ?? new Set();
    const release = (): void => {
      signal.removeEventListener("abort", release);
      if (readers.delete(release) && readers.size === 0) this.#readers.delete(uid);
      this.wake(uid);
    };
    signal.throwIfAborted();
    signal.addEventListener("abort", release);
    this.#readers.set(uid, readers.add(release));
    const log = await provider.logs(request, signal).catch((error) => {
      release();
      throw error;
    });
    return (async function* () {
      try {
        yield* log;
      } finally {
        release();
      }
    })();
  }

  async #sendDeletion({ uid, deletion }: PodRecord): Promise<void> {
    const { provider, created } = this.context;
    if (!deletion || !created.has(uid) || this.#sentGrace.get(uid) === deletion.gracePeriodSeconds) return;
    await provider.delete(uid, { gracePeriodSeconds: deletion.gracePeriodSeconds });
    this.#sentGrace.set(uid, deletion.gracePeriodSeconds);
  }

  #end(pod: PodRecord): Promise<void> {
    const { state, store } = this.context;
    const { uid, status, jobId, deletion, number, workload } = pod;
    // The Job controller would not have made it yet.
    const { parallelism = Number.POSITIVE_INFINITY } = state.workloadOf(pod).job?.spec ?? {};
    const isSpare =
      deletion && !hasStartedAny(status) && number >= (state.podsOf(workload)[parallelism]?.number ?? number + 1);
    return store({ pod: uid, set: { status, jobId, endedAtMs: Date.now(), ...(isSpare && { isRemoved: true }) } });
  }

  async #archive(pod: PodRecord): Promise<void> {
    const { dir, provider, store } = this.context;
    const { uid } = pod;
    try {
      await archiveLogs(dir, provider, pod);
    } catch (error) {
      // A full disk here passes, and the logs are safe at the backend meanwhile.
      const isBackends = error instanceof ProviderError && (await provider.health()).reachable;
      const failures = (this.#archiveFailures.get(uid) ?? 0) + Number(isBackends);
      this.#archiveFailures.set(uid, failures);
      if (failures < MOST_ARCHIVE_FAILURES) throw error;
      const message = `the pod's logs could not be fetched: ${messageOf(error)}`;
      await store({ event: { uid, atMs: Date.now(), type: "Warning", reason: "LogsLost", message } });
    }
  }
}
