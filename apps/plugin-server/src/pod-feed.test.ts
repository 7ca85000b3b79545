import fc from "fast-check";
import { expect, test } from "vitest";
import { PodFeed } from "./pod-feed.ts";

const status = (uid, message) => ({ type: "status", pod: { uid, status: { phase: "Running", message } } });
const event = (message) => ({ type: "event", event: { uid: "a", message } });

/** Reads until the feed has nothing more to say. */
async function read(feed, after) {
  const leaving = new AbortController();
  setImmediate(() => leaving.abort());
  const lines = [];
  for await (const line of feed.follow(after, leaving.signal)) lines.push(line);
  return {
    changes: lines.flatMap((line) => line.notice ?? []),
    cursor: lines.findLast((l) => l.cursor)?.cursor ?? after,
  };
}

test("a watcher that returns gets exactly what it missed", async () => {
  const feed = new PodFeed();
  feed.take(status("a", "1"));
  const { cursor } = await read(feed);
  const missed = [event("x"), status("a", "2"), { type: "forgotten", uid: "a" }];
  for (const change of missed) feed.take(change);
  expect((await read(feed, cursor)).changes).toEqual(missed);
});

test.each(["another-process:0", "nonsense", ""])(
  "the cursor %j gets a snapshot and the kept events",
  async (cursor) => {
    const feed = new PodFeed();
    for (const change of [status("a", "1"), event("x")]) feed.take(change);
    expect((await read(feed, cursor)).changes).toEqual([
      { type: "snapshot", pods: [status("a", "1").pod] },
      event("x"),
    ]);
  },
);

test("however far a watcher falls behind, it ends with the feed's pods and sees no event twice", async () => {
  const step = fc.tuple(
    fc.constantFrom("status", "event", "forgotten", "snapshot", "read"),
    fc.constantFrom("a", "b", "c"),
  );
  const property = fc.asyncProperty(fc.array(step, { maxLength: 40, size: "max" }), async (steps) => {
    const feed = new PodFeed(4);
    let pods = new Map();
    let cursor: string | undefined;
    const events = [];
    for (const [index, [type, uid]] of [...steps, ["read"]].entries()) {
      const message = String(index);
      const changes = {
        status: status(uid, message),
        event: event(message),
        forgotten: { type, uid },
        snapshot: { type, pods: [status(uid, message).pod] },
      };
      if (type !== "read") {
        feed.take(changes[type]);
        continue;
      }
      const got = await read(feed, cursor);
      cursor = got.cursor;
      for (const change of got.changes) {
        if (change.type === "snapshot") pods = new Map(change.pods.map((pod) => [pod.uid, pod]));
        if (change.type === "status") pods.set(change.pod.uid, change.pod);
        if (change.type === "forgotten") pods.delete(change.uid);
        if (change.type === "event") events.push(change.event.message);
      }
      expect(pods).toEqual(feed.reports);
    }
    expect(events).toEqual([...new Set(events)]);
  });
  await fc.assert(property, { seed: 1 });
});
