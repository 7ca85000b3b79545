import { messageOf, type Provider } from "@podferry/core";
import { removeTree } from "@podferry/system/files";
import { type TransportKind, WIND_UP_SECONDS } from "../protocol/job-directory.ts";
import { openEngine } from "./engine.ts";
import { claimPod, type HostedPod } from "./hosted-pod.ts";
import { JOB_LOG } from "./job-log.ts";
import { serveRemoteExec } from "./remote-exec.ts";
import { makeScratchDir, removeIfKilled } from "./scratch.ts";
import { untilOutOfTime } from "./time-limit.ts";
import { type Transport, transportOf } from "./transport.ts";

interface Host {
  readonly provider: Provider;
  /** Run inside the job, this connects its standard input and output to the runner. */
  readonly relay: readonly string[];
  close(): Promise<void>;
}

/** One engine and one socket serve all of the job's pods. */
async function openHost(first: HostedPod, pods: ReadonlyMap<string, HostedPod>, transport: Transport): Promise<Host> {
  const stateDir = makeScratchDir(first.desired.launch.scratchDir);
  const dismissRemover = removeIfKilled(stateDir, [...pods.keys()]);
  const provider = await openEngine(stateDir, first.desired, pods, transport);
  const drainSessions = await serveRemoteExec(stateDir, provider, pods);
  return {
    provider,
    relay: [process.execPath, process.argv[1] ?? "", "relay", stateDir],
    async close() {
      await provider.close();
      await removeTree(stateDir);
      dismissRemover();
      await drainSessions();
    },
  };
}

/** Runs the job's pods side by side, and returns the job's exit code, which is only for the site's accounting. */
export async function runJob(kind: TransportKind, jobDir: string, uids: readonly string[]): Promise<number> {
  const pods = new Map<string, HostedPod>();
  let isInterrupted = false;
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
    process.on(signal, () => {
      isInterrupted = true;
      for (const pod of pods.values()) pod.interrupt();
    });
  }
  // podferry asks for the second as a warning of the time limit, and some sites send the first.
  const warned = new Promise((resolve) => process.on("SIGUSR1", resolve).on("SIGUSR2", resolve));

  const transport = transportOf(kind, jobDir);
  for (const uid of uids) {
    const pod = await claimPod(transport.open(uid));
    if (pod) pods.set(uid, pod);
    else JOB_LOG.error({}, `pod ${uid} has been started before or was taken back, so this job does not run it`);
    if (isInterrupted) pod?.interrupt();
  }
  const [first] = pods.values();
  if (!first) return 1;
  void warned.then(async () => {
    const graces = [...pods.values()].map(({ desired }) => desired.input.pod.spec.terminationGracePeriodSeconds ?? 30);
    if (!process.env.SLURM_JOB_ID) return;
    await untilOutOfTime(process.env.SLURM_JOB_ID, Math.max(...graces) + WIND_UP_SECONDS);
    for (const pod of pods.values()) pod.interrupt({ isOutOfTime: true });
  });
  const host = openHost(first, pods, transport);
  const statuses = await Promise.all([...pods.values()].map((pod) => pod.run(host)));
  await host.then(
    ({ close }) => close().catch((error) => JOB_LOG.warn({ error: messageOf(error) }, "cannot clean up")),
    // Each pod's status has the cause.
    () => {},
  );
  return statuses.every(({ phase }) => phase === "Succeeded") ? 0 : 1;
}
