import { messageOf, type PodStatus, SetupError } from "@podferry/core";
import { endedStatus } from "@podferry/core/status";
import { DESIRED_FILE, type FileRoute, parseDesired } from "../protocol/job-directory.ts";
import { JOB_LOG } from "./job-log.ts";
import { PodRun } from "./pod-run.ts";
import { Reporter } from "./reporter.ts";
import { findRoute } from "./route.ts";

/** Runs the job's pod, and returns the job's exit code, which is only for the site's accounting. */
export async function runJob(kind: FileRoute, dir: string): Promise<number> {
  let run: PodRun | undefined;
  let isInterrupted = false;
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
    process.on(signal, () => {
      isInterrupted = true;
      run?.interrupt();
    });
  }
  // Sites send these as a warning of the time limit. Node would open its debugger, or die.
  for (const signal of ["SIGUSR1", "SIGUSR2"]) process.on(signal, () => {});

  const route = findRoute(kind, dir);
  const text = (await route.claim()) ? await route.firstDesired() : undefined;
  if (text === undefined) {
    JOB_LOG.error({}, "this pod has been started before or was called off, so the job runs nothing");
    return 1;
  }
  const desired = parseDesired(text);
  const { pod } = desired.input;
  const reporter = new Reporter(pod.metadata.uid, route, JOB_LOG);
  run = new PodRun(desired, route, reporter);
  if (isInterrupted) run.interrupt();

  const status = await run.run().catch((error): PodStatus => {
    const message = error instanceof SetupError ? `${error.message}: ${error.fix}` : messageOf(error);
    const previous = reporter.status.phase === undefined ? undefined : reporter.status;
    return endedStatus(pod, previous, { atMs: Date.now(), reason: "JobLaunchFailed", message });
  });
  // podferry removes it too, but may be away for long.
  if (route.isLive) await route.files.remove(DESIRED_FILE).catch(() => {});
  await Promise.all([reporter.finish({ status }), run.cleanUp()]);
  await run.drainSessions();
  return status.phase === "Succeeded" ? 0 : 1;
}
