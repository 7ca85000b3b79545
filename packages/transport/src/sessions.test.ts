import { PassThrough } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { eventually } from "@podferry/testkit";
import { expect, test, vi } from "vitest";
import { encodeFrame, encodeJsonFrame } from "./frames.ts";
import { Link } from "./link.ts";
import { remoteSession, serveSession } from "./sessions.ts";

function linkTo(exec) {
  const [up, down] = [new PassThrough(), new PassThrough()];
  new Link(up, down, { exec });
  return new Link(down, up);
}

/** Both ends of a session. The test plays the process. */
async function opened() {
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const process = { stdin, stdout, stderr, resize: vi.fn(), close: vi.fn() };
  process.exitCode = new Promise((exit, lose) => Object.assign(process, { exit, lose }));
  const link = linkTo((_, channel) => serveSession(process, channel));
  return { process, link, session: remoteSession(await link.stream("exec")) };
}

test("output that follows the end of input, and the exit code, arrives whole", async () => {
  const { process, link, session } = await opened();
  session.resize({ columns: 80, rows: 24 });
  session.stdin.end(Buffer.alloc(2_000_000));
  const input = await buffer(process.stdin);
  process.exit(3);
  process.stdout.end(input);
  process.stderr.end("oops");
  const [stdout, stderr] = await Promise.all([buffer(session.stdout), text(session.stderr)]);
  expect([stdout.length, stderr, await session.exitCode]).toEqual([2_000_000, "oops", 3]);
  expect(process.resize).toHaveBeenCalledWith({ columns: 80, rows: 24 });
  await eventually(() => expect(link.isIdle).toBe(true));
});

test("a reader that stops early does not stall the process", async () => {
  const { process, session } = await opened();
  session.stdout.destroy();
  process.stdout.end(Buffer.alloc(2_000_000));
  process.stderr.end();
  process.exit(0);
  expect(await session.exitCode).toBe(0);
});

test("a hang-up reaches a process that reads no input, and does not end that input", async () => {
  const { process, session } = await opened();
  for (let count = 0; count < 40; count++) session.stdin.write(Buffer.alloc(65_536));
  await eventually(() => expect(process.stdin.writableNeedDrain).toBe(true));
  session.close();
  await eventually(() => expect(process.close).toHaveBeenCalled());
  expect(process.stdin.writableEnded).toBe(false);
});

test.each([
  ["a lost outcome", ({ process }) => process.lose(new Error("why"))],
  ["a broken link", ({ link }) => link.fail(new Error("why"))],
])("%s ends the outputs, and is given in place of the exit code", async (_, disturb) => {
  const ends = await opened();
  disturb(ends);
  await expect(ends.session.exitCode).rejects.toThrow("why");
  expect(await text(ends.session.stdout)).toBe("");
});

test("the frames are those that runners of format 1 send", async () => {
  const frames = [
    encodeFrame(3, 0, Buffer.from("out")),
    encodeFrame(4, 0, Buffer.from("err")),
    encodeJsonFrame(5, 0, 7),
  ];
  const session = remoteSession(await linkTo((_, channel) => void channel.end(Buffer.concat(frames))).stream("exec"));
  expect(await Promise.all([text(session.stdout), text(session.stderr), session.exitCode])).toEqual(["out", "err", 7]);
});
