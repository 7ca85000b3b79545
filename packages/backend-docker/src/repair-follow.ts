import type { Entry } from "./log-entries.ts";

type Entries = AsyncIterable<Entry> | Iterable<Entry>;

/** One channel's entry can be stored after the other's later one, but not by this much. */
const OVERLAP_MS = 5000;

/** Gives each entry a key that rises within its channel. The parts of a long line share a time. */
async function* withPositions(entries: Entries): AsyncGenerator<readonly [Entry, string]> {
  const lines = new Map<string, { readonly stamp: string; readonly part: number }>();
  for await (const entry of entries) {
    const previous = lines.get(entry.channel);
    const part = previous?.stamp === entry.stamp ? previous.part + 1 : 0;
    if (entry.data.at(-1) === 0x0a) lines.delete(entry.channel);
    else lines.set(entry.channel, { stamp: entry.stamp, part });
    yield [entry, entry.stamp + String(part).padStart(9, "0")];
  }
}

/**
 * Older daemons send a follower a whole file again when it is rotated, and can hang up before a container's last
 * lines. So this reads the end once more, and drops whatever is no newer than what it has passed on.
 */
export async function* repairFollow(
  followed: Entries,
  readAgain: (sinceMs: number | undefined) => Promise<Entries>,
): AsyncGenerator<Entry> {
  const newest = new Map<string, string>();
  let first: Entry | undefined;
  let last: Entry | undefined;
  async function* unseen(entries: Entries, floor = ""): AsyncGenerator<Entry> {
    for await (const [entry, position] of withPositions(entries)) {
      if (position <= (newest.get(entry.channel) ?? floor)) continue;
      newest.set(entry.channel, position);
      first ??= entry;
      last = entry;
      yield entry;
    }
  }
  yield* unseen(followed);
  yield* unseen(await readAgain(last && last.atMs - OVERLAP_MS), first?.stamp);
}
