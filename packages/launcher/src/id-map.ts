import { optional, type Step } from "./plan.ts";

/** A line of a `uid_map` or `gid_map`. */
export interface IdRange {
  readonly inside: number;
  readonly outside: number;
  readonly count: number;
}

/** The users and groups that a container can really have. */
export interface IdMap {
  readonly uids: readonly IdRange[];
  readonly gids: readonly IdRange[];
  /** The setuid programs that write such a map. Root needs none. */
  readonly helpers?: { readonly uid: string; readonly gid: string };
}

/** Images use ids up to `nobody`. */
const LEAST_COUNT = 65_535;

/** From /etc/subuid or /etc/subgid. The account's own id is the container's root. */
export function subordinateRanges(file: string, names: readonly string[], ownId: number): IdRange[] | undefined {
  const grant = file
    .split("\n")
    .map((line) => line.trim().split(":"))
    .find(([name = "", , count]) => names.includes(name) && Number(count) >= LEAST_COUNT);
  if (!grant) return undefined;
  return [
    { inside: 0, outside: ownId, count: 1 },
    { inside: 1, outside: Number(grant[1]), count: Number(grant[2]) },
  ];
}

/** From root's own `uid_map` or `gid_map`: it can pass on every id that it has. */
export function identityRanges(ownMap: string): IdRange[] | undefined {
  const ranges = ownMap
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number))
    .map(([inside = 0, , count = 0]) => ({ inside, outside: inside, count }));
  return ranges.reduce((sum, { count }) => sum + count, 0) >= LEAST_COUNT ? ranges : undefined;
}

export function covers(ranges: readonly IdRange[], id: number): boolean {
  return ranges.some(({ inside, count }) => id >= inside && id < inside + count);
}

/** An id beyond the ranges, such as OpenShift's 1000660000, takes the place of the highest. */
function including(ranges: readonly IdRange[], wanted: readonly number[]): IdRange[] {
  const last = ranges.at(-1);
  const extra = [...new Set(wanted)].filter((id) => !covers(ranges, id));
  if (!last || extra.length === 0) return [...ranges];
  const top = last.outside + last.count - 1;
  const shorter = [...ranges.slice(0, -1), { ...last, count: last.count - extra.length }];
  // That may have taken the place of another id that is wanted.
  const rest = including(
    shorter,
    wanted.filter((id) => !extra.includes(id)),
  );
  return [...rest, ...extra.map((inside, index) => ({ inside, outside: top - index, count: 1 }))];
}

export function withIds(map: IdMap, uids: readonly number[], gids: readonly number[]): IdMap {
  return { ...map, uids: including(map.uids, uids), gids: including(map.gids, gids) };
}

/** Becomes root in a new user namespace. Without a map, that is its only id. */
export function newUserNamespace(map: IdMap | undefined): Step[] {
  const text = (ranges: readonly IdRange[]): string =>
    ranges.map(({ inside, outside, count }) => `${inside} ${outside} ${count}`).join("\n");
  return [
    map
      ? ["user-namespace", text(map.uids), text(map.gids), map.helpers?.uid ?? "", map.helpers?.gid ?? ""]
      : ["map-self", 0, 0],
    // In a cgroup namespace a container could mount, and write to, the cgroup that it shares with podferry.
    optional(["write", "/proc/sys/user/max_cgroup_namespaces", 0]),
  ];
}
