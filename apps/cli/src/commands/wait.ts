import { atMost } from "@podferry/system/waiting";
import { CommandError, EXIT } from "../exit.ts";
import { showActivity } from "../print/activity.ts";
import { outcomeOf } from "../print/job-summary.ts";
import { note } from "../print/terminal.ts";
import { type FindOptions, type Found, hasEnded, nameOf, podsIn, Runs } from "../runs/find.ts";

export function wait(words: readonly string[], options: FindOptions & { readonly timeout?: number }): Promise<number> {
  const giveUpMs = Date.now() + (options.timeout ?? Number.POSITIVE_INFINITY);

  async function hasSucceeded(found: Found): Promise<boolean> {
    const { run, workload, kind, uid } = found;
    const stopShowing = showActivity(run.state, [workload]);
    const ending = run.until(() => hasEnded(found));
    // One timer reaches only 24 days ahead.
    while (!hasEnded(found) && !run.isOver && Date.now() < giveUpMs) await atMost(giveUpMs - Date.now(), ending);
    stopShowing();
    if (!hasEnded(found))
      throw new CommandError(`${kind} ${nameOf(found)} has not ended: ${run.problem ?? "the time is up"}`);
    const [pod] = podsIn(found);
    if (run.state.run.failure) note(`${kind} ${nameOf(found)} could not begin: ${run.state.run.failure.message}`);
    else if (kind === "job") note(outcomeOf(run.state, workload));
    else note(`pod ${nameOf(found)} ${pod?.deletion ? "was stopped" : `is ${pod?.status?.phase}`}`);
    return uid === undefined ? run.state.hasSucceeded(workload) : pod?.status?.phase === "Succeeded" && !pod.deletion;
  }

  return Runs.with(options, async (runs) => {
    const outcomes = [];
    for (const found of await runs.findEach(words)) outcomes.push(await hasSucceeded(found));
    return outcomes.every(Boolean) ? EXIT.succeeded : EXIT.failed;
  });
}
