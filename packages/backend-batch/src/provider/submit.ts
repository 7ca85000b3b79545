import { posix } from "node:path";
import { planJob } from "../request/plan-job.ts";
import type { SubmitOutcome } from "../schedulers/scheduler.ts";
import { desiredFile } from "./desired-state.ts";
import { describeJob } from "./job-script.ts";
import { launcherOf, usesImages } from "./launcher-choice.ts";
import type { PodRecord } from "./pod-record.ts";
import type { Site } from "./site.ts";

export interface Submitted {
  readonly attempt: number;
  readonly outcome: SubmitOutcome;
  /** Of the desired state that is now in the job's directory. */
  readonly revision: number;
}

/** Safe to repeat after any failure: the agent answers with the outcome of an attempt that it has already made. */
export async function submit(site: Site, record: PodRecord, afterAttempt: number): Promise<Submitted> {
  const { scheduler, config, route } = site;
  const link = await site.agent.link();
  await scheduler.prepare();
  if (!record.facts.submitBegan)
    await record.change(() => ({ submitBegan: true, launcher: launcherOf(site, record.pod) }), { sync: true });
  const { facts } = record;
  const input = await record.readInput();
  const images = Object.values(facts.images ?? {}).filter(({ isTransferred }) => isTransferred);
  const mountedLayers = Object.values(facts.images ?? {}).reduce((sum, image) => sum + (image.mountedLayers ?? 0), 0);
  const provisioned = await site.provision();
  const launchers = usesImages(launcherOf(site, input.pod, facts)) ? provisioned.launcherPaths : [];
  const job = describeJob({
    pod: input.pod,
    plan: planJob(input.pod, config, scheduler.name, mountedLayers),
    site: provisioned,
    route,
    dir: `${site.jobsDir}/${record.uid}`,
    imageFiles: [
      ...launchers,
      ...new Set(
        images.flatMap(({ path, files = [] }) => [path, ...files.map((name) => posix.join(posix.dirname(path), name))]),
      ),
    ],
  });
  const request = { ...desiredFile(site, facts, input), ...scheduler.render(job), afterAttempt };
  const { attempt, result } = await link.call("submit", request);
  const outcome: SubmitOutcome = result
    ? scheduler.readSubmit({ ...result, stdout: Buffer.from(result.stdout) })
    : { outcome: "unknown", message: "the submit command has not ended" };
  return { attempt, outcome, revision: facts.revision };
}
