import type { ContainerStatus, PodReport } from "@podferry/core";
import type { UpstreamPodStatus } from "@podferry/interlink/protocol";

interface AskedContainer {
  readonly name: string;
  readonly restartPolicy?: string;
}

/** The pod as it comes in a `/status` request. Its `status` is what the caller has made of earlier replies. */
interface AskedPod {
  readonly spec?: {
    readonly restartPolicy?: string;
    readonly initContainers?: readonly AskedContainer[];
    readonly containers?: readonly AskedContainer[];
  };
  readonly status?: {
    readonly phase?: string;
    readonly initContainerStatuses?: readonly { readonly name: string }[];
  };
}

type Entries = Pick<UpstreamPodStatus, "containers" | "initContainers">;

/** What a kubelet gives a container that was ended from outside. */
const KILLED = 137;

const succeeded = ({ state }: ContainerStatus): boolean => state?.terminated?.exitCode === 0;
const failed = ({ state }: ContainerStatus): boolean => (state?.terminated?.exitCode ?? 0) !== 0;
const ended = ({ state }: ContainerStatus): boolean => state?.terminated !== undefined;

function asWaiting(entry: ContainerStatus, reason: string): ContainerStatus {
  if (entry.state?.waiting !== undefined) return entry;
  const lastState = reason === "CrashLoopBackOff" ? entry.state : entry.lastState;
  return { ...entry, ready: false, started: false, state: { waiting: { reason } }, lastState };
}

function asFailed(entry: ContainerStatus, exitCode: number, message: string | undefined): ContainerStatus {
  const terminated = { ...entry.state?.terminated, exitCode, reason: "Error", message };
  return { ...entry, ready: false, started: false, state: { terminated } };
}

function lastToFinish(entries: readonly ContainerStatus[]): ContainerStatus | undefined {
  const finishedAt = ({ state }: ContainerStatus): string => state?.terminated?.finishedAt ?? "";
  return entries.toSorted((left, right) => finishedAt(left).localeCompare(finishedAt(right))).at(-1);
}

/** The caller ends a pod as soon as every app container is terminated, so one of them must not be. */
function whileUnfinished(asked: AskedPod, phase: string | undefined, { containers, initContainers }: Entries): Entries {
  const restarts = (entry: ContainerStatus, declared: readonly AskedContainer[] = []): boolean => {
    const policy = declared.find(({ name }) => name === entry.name)?.restartPolicy ?? asked.spec?.restartPolicy;
    return policy === "Never" ? false : policy === "OnFailure" ? failed(entry) : ended(entry);
  };
  const apps = containers.map((entry) => {
    if (restarts(entry, asked.spec?.containers)) return asWaiting(entry, "CrashLoopBackOff");
    // One running container would make the pod Running and Ready while another still lacks its image.
    return phase === "Pending" && entry.state?.running ? asWaiting(entry, "WaitingForOtherContainers") : entry;
  });
  const held = apps.every(ended) ? lastToFinish(apps) : undefined;
  const hold = (entry: ContainerStatus): ContainerStatus =>
    phase === "Running"
      ? { ...entry, state: { running: { startedAt: entry.state?.terminated?.startedAt } } }
      : asWaiting(entry, "Terminating");
  return {
    containers: apps.map((entry) => (entry === held ? hold(entry) : entry)),
    initContainers: initContainers.map((entry) => {
      if (!failed(entry)) return entry;
      return asWaiting(entry, restarts(entry, asked.spec?.initContainers) ? "CrashLoopBackOff" : "Terminating");
    }),
  };
}

/** The caller fails a pod only if no init container is waiting, every app container is terminated, and a code is not 0. */
function whenFailed(asked: AskedPod, { status }: PodReport, { containers, initContainers }: Entries): Entries {
  const failedInit = initContainers.find(failed);
  const exitCode = failedInit?.state?.terminated?.exitCode ?? KILLED;
  const message = failedInit ? `init container ${failedInit.name} failed` : (status.message ?? status.reason);
  // It crashes on a failed pod with an app container that it has no end for, such as one that was never offloaded.
  const unreported = (asked.spec?.containers ?? [])
    .filter(({ name }) => !containers.some((entry) => entry.name === name))
    .map(({ name }) => ({ name, image: "", imageID: "", ready: false, restartCount: 0 }));
  const apps = [...containers, ...unreported].map((entry) =>
    ended(entry) ? entry : asFailed(entry, exitCode, message),
  );
  const blamed = failedInit === undefined && !apps.some(failed) ? lastToFinish(apps) : undefined;
  return {
    containers: apps.map((entry) => (entry === blamed ? asFailed(entry, exitCode, message) : entry)),
    initContainers: initContainers.slice(0, failedInit && initContainers.indexOf(failedInit) + 1).filter(ended),
  };
}

/**
 * The caller copies an init entry that is new to it onto its first one, and crashes if their states differ. So a poll
 * that would do harm only introduces the names.
 */
function needsIntroduction({ status }: AskedPod, initContainers: readonly ContainerStatus[]): boolean {
  if (status?.phase === undefined || initContainers.every(succeeded)) return false;
  const seen = (status.initContainerStatuses ?? []).map(({ name }) => name);
  if (seen.length === 0 && initContainers.length === 1) return false;
  return initContainers.some(({ name }) => !seen.includes(name));
}

/**
 * An upstream virtual kubelet derives the phase from container states alone, and gets it wrong from true ones. These
 * are the states from which it reaches the pod's real phase. docs/plugin-server.md lists each adjustment.
 */
export function upstreamReport(asked: AskedPod, report: PodReport): UpstreamPodStatus | undefined {
  const { uid, name, namespace, jobId, status } = report;
  const sidecars = (asked.spec?.initContainers ?? []).filter(({ restartPolicy }) => restartPolicy === "Always");
  const truth = {
    containers: status.containerStatuses ?? [],
    // A running sidecar would hold the pod in Pending, and a stopped one would fail it.
    initContainers: (status.initContainerStatuses ?? []).filter(
      (entry) => !sidecars.some((s) => s.name === entry.name),
    ),
  };
  let entries: Entries;
  if (status.phase === "Failed") entries = whenFailed(asked, report, truth);
  else if (status.phase === "Succeeded") entries = { ...truth, initContainers: truth.initContainers.filter(succeeded) };
  else entries = whileUnfinished(asked, status.phase, truth);

  // An entry without app containers would be read as Succeeded.
  if (entries.containers.length === 0) return undefined;
  if (needsIntroduction(asked, entries.initContainers)) {
    const initializing = (entry: ContainerStatus): ContainerStatus => asWaiting(entry, "PodInitializing");
    entries = {
      containers: entries.containers.map(initializing),
      initContainers: entries.initContainers.map(initializing),
    };
  }
  return { name, UID: uid, namespace, JID: jobId ?? uid, ...entries };
}
