import { Readable } from "node:stream";
import { scratchDir } from "@podferry/testkit";
import { expect, test } from "vitest";
import { framed } from "../test/framed.ts";
import { Archive } from "./archive.ts";
import { Logs } from "./logs.ts";

const ref = { podUid: "pod", container: "main", attempt: 0 };

const line = (text) => framed(`2026-01-02T03:04:05.000000000Z ${text}\n`);
const MISSING_FILE = framed("Error grabbing logs: open container.log: no such file or directory\n", 3);

/** Reads a log that Docker answers with `reply`. With `moves`, it reaches the archive while the request is under way. */
async function read({ reply, moves, running = false, selection = { follow: running } }) {
  const dir = scratchDir();
  const archive = new Archive(() => dir);
  const containers = {
    find: async () => ({ Id: "id", State: { Running: running }, Config: { Tty: false } }),
    daemon: {
      async stream() {
        if (moves) await archive.store(ref, { tty: false }, [line("one"), line("two")]);
        return Object.assign(Readable.from(reply), { headers: { "api-version": "1.45" } });
      },
    },
  };
  let text = "";
  for await (const { data } of new Logs(containers, archive).read(ref, selection, new AbortController().signal))
    text += data;
  return text;
}

test.for([
  { what: "nothing", reply: [] },
  { what: "an error", reply: [MISSING_FILE] },
  { what: "only the newest file", reply: [line("two")] },
  { what: "a follower nothing", reply: [], running: true },
  { what: "a follower an error", reply: [MISSING_FILE], running: true },
])("a log is whole when Docker, while it removes the container, sends $what", async ({ reply, running }) => {
  expect(await read({ reply, running, moves: true })).toBe("one\ntwo\n");
});

test("a follower keeps the lines that came after it asked", async () => {
  const selection = { follow: true, tailLines: 0 };
  expect(await read({ reply: [line("two")], running: true, moves: true, selection })).toBe("two\n");
});

test("Docker's answer stands for a log that has not moved", async () => {
  expect(await read({ reply: [line("one"), line("two")] })).toBe("one\ntwo\n");
  expect(await read({ reply: [] })).toBe("");
  await expect(read({ reply: [MISSING_FILE] })).rejects.toThrow("Error grabbing logs");
});
