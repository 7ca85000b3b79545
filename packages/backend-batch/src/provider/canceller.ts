import type { BatchScheduler } from "../schedulers/scheduler.ts";

/** Cancels jobs with one command at a time, so that deleting a thousand pods takes a few. */
export function canceller(scheduler: BatchScheduler): (id: string) => Promise<void> {
  let last: Promise<unknown> = Promise.resolve();
  let next: { readonly ids: Set<string>; readonly done: Promise<void> } | undefined;
  return (id) => {
    if (!next) {
      const ids = new Set<string>();
      const done = last.then(() => {
        next = undefined;
        return scheduler.cancel([...ids]);
      });
      next = { ids, done };
      last = done.catch(() => {});
    }
    next.ids.add(id);
    return next.done;
  };
}
