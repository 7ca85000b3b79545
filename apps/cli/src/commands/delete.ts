import { setTimeout as sleep } from "node:timers/promises";
import { SetupError } from "@podferry/core";
import { atMost } from "@podferry/system/waiting";
import { CommandError } from "../exit.ts";
import { showActivity } from "../print/activity.ts";
import { note, print } from "../print/terminal.ts";
import { isClaimKind } from "../runs/claims.ts";
import { type FindOptions, type Found, hasEnded, kindNamed, nameOf, Runs, workloadsIn } from "../runs/find.ts";
import type { OpenRun } from "../runs/open-run.ts";

const FORCE_PATIENCE_MS = 10_000;
const REMOVAL_PATIENCE_MS = 5000;

export interface DeleteOptions extends FindOptions {
  readonly all?: boolean;
  readonly gracePeriod?: number;
  readonly force?: boolean;
  readonly wait: boolean;
  readonly keepLogs?: boolean;
}

async function deleteFrom(run: OpenRun, all: readonly Found[], options: DeleteOptions): Promise<void> {
  const { state } = run;
  const workloads = all.flatMap(({ workload, uid }) => (uid === undefined ? workload : []));
  const pods = all.flatMap(({ uid }) => uid ?? []);
  const isWhole = workloadsIn(run).every(({ workload }) => workloads.includes(workload));
  const gracePeriodSeconds = options.gracePeriod ?? (options.force ? 0 : undefined);
  const deleting = async (): Promise<void> => {
    await run.delete({ workloads, pods, gracePeriodSeconds, removes: !options.keepLogs });
    if (options.wait) await run.until(() => !isWhole && all.every(hasEnded));
    if (options.wait && run.problem)
      throw new CommandError(`run ${run.dir.id} cannot go on: ${run.problem}`, "add --force to give it up");
  };
  const stopShowing = showActivity(state, workloads, { hasLines: false });
  const forces = options.force && isWhole;
  await (forces
    ? atMost(
        FORCE_PATIENCE_MS,
        deleting().catch(() => {}),
      )
    : deleting()
  ).finally(stopShowing);
  if (forces && !state.run.hasEnded) {
    note(`giving up run ${run.dir.id}; whatever it has at the backend is left there`);
    await run.abandon();
  }
  // The supervisor has yet to close the backend, and to remove the directory.
  const giveUpMs = Date.now() + REMOVAL_PATIENCE_MS;
  while (isWhole && options.wait && !options.keepLogs && run.dir.readDefinition() && Date.now() < giveUpMs)
    await sleep(20);
  for (const found of all) print(`${found.kind} "${nameOf(found)}" ${options.keepLogs ? "stopped" : "deleted"}\n`);
}

export async function remove(words: readonly string[], options: DeleteOptions): Promise<void> {
  const claims = isClaimKind(words[0])
    ? words.slice(1)
    : words.flatMap((word) => (isClaimKind(word.split("/")[0]) ? word.split("/").slice(1) : []));
  const names = isClaimKind(words[0]) ? [] : words.filter((word) => !isClaimKind(word.split("/")[0]));
  const kind = names.length === 1 && options.all ? kindNamed(names[0]) : undefined;
  if (options.all ? words.length > 0 && !kind : names.length + claims.length === 0)
    throw new SetupError("delete needs either names or --all", "podferry get lists the names");
  await Runs.with(options, async (runs) => {
    const all = options.all
      ? (await runs.all()).flatMap(workloadsIn).filter((found) => found.kind === (kind ?? found.kind))
      : await runs.findEach(names);
    await Promise.all(
      [...new Set(all.map(({ run }) => run))].map((run) =>
        deleteFrom(
          run,
          all.filter((found) => found.run === run),
          options,
        ),
      ),
    );
  });
  if (claims.length > 0) await (await import("./claims.ts")).deleteClaims(claims, options);
}
