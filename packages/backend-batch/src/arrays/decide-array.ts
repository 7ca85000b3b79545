/** When the pods of a Job need another array. Which task runs a pod is settled by the pod's run claim. */

export interface ArrayView {
  readonly id: string;
  /** Some task of it may yet take a pod. */
  readonly isOpen: boolean;
  /** The pods that its tasks have taken, and that have not ended. */
  readonly running: number;
  /** How many of its tasks may run at once, if that is known. */
  readonly most?: number;
}

export interface ArrayNeeds {
  readonly parallelism: number;
  readonly waiting: number;
  /** Further pods are on their way to the site. */
  readonly isFilling: boolean;
  /** The most tasks that the scheduler is likely to take at once. */
  readonly maxCount: number;
}

export type ArrayStep =
  | { readonly type: "submit"; readonly count: number; readonly most: number }
  | { readonly type: "throttle"; readonly id: string; readonly most: number };

/** One array is open at a time, and gets the room that the others leave, so together they keep to `parallelism`. */
export function decideArray(needs: ArrayNeeds, arrays: readonly ArrayView[]): ArrayStep | undefined {
  const { parallelism, waiting, isFilling, maxCount } = needs;
  const open = arrays.findLast(({ isOpen }) => isOpen);
  const most = arrays.reduce((room, array) => room - (array === open ? 0 : array.running), parallelism);
  if (waiting === 0 || most <= 0) return undefined;
  if (!open) return isFilling ? undefined : { type: "submit", count: Math.min(waiting, maxCount), most };
  const isHeldBack = (open.most ?? 0) < Math.min(most, open.running + waiting);
  return isHeldBack ? { type: "throttle", id: open.id, most } : undefined;
}
