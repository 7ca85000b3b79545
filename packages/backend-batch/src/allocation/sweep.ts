import type { Job } from "../schedulers/scheduler.ts";

/**
 * The jobs to cancel because no allocation wants them: those of a submit that landed late, or of a lost journal. A
 * running one is spared until the next query, so that a runner which has just sent its final status can exit.
 */
export function sweep(
  jobs: readonly Job[],
  isWanted: (allocationId: string) => boolean,
  sparedBefore: ReadonlySet<string>,
): { readonly cancel: readonly string[]; readonly spared: ReadonlySet<string> } {
  const unwanted = jobs.filter(
    ({ allocationId, state }) => !isWanted(allocationId) && (state.phase !== "ended" || state.needsCancel),
  );
  const due = unwanted.filter(({ id, state }) => state.phase !== "running" || sparedBefore.has(id));
  return { cancel: due.map(({ id }) => id), spared: new Set(unwanted.map(({ id }) => id)) };
}
