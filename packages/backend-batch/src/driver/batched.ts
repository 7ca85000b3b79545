const MOST_A_CALL = 1000;

/** Makes one call at a time, for all that came meanwhile, so that a thousand pods cost the site a few calls. */
export function batched<Item, Result>(
  call: (items: readonly Item[]) => Promise<Result>,
): (item: Item) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  let next: { readonly items: Item[]; readonly result: Promise<Result> } | undefined;
  return (item) => {
    if (!next || next.items.length >= MOST_A_CALL) {
      const items: Item[] = [];
      const result = last.then(() => {
        if (next?.items === items) next = undefined;
        return call(items);
      });
      next = { items, result };
      last = result.catch(() => {});
    }
    next.items.push(item);
    return next.result;
  };
}
