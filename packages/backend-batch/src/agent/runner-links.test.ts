import { PassThrough, Writable } from "node:stream";
import { Link } from "@podferry/transport/link";
import { expect, onTestFinished, test, vi } from "vitest";
import { RunnerLinks } from "./runner-links.ts";

/** Reaches in by `commands`, one a try. What the agent sends arrives in batches, as at a busy daemon. */
function reachingInBy(...commands) {
  const [up, down] = [new PassThrough(), new PassThrough()];
  const held = [];
  const batching = new Writable({
    write(bytes, _encoding, done) {
      if (held.push(bytes) === 1) setTimeout(() => down.write(Buffer.concat(held.splice(0))), 50);
      done();
    },
  });
  new Link(up, batching, { pipe: (_command, channel) => void commands.shift()(channel) });
  const agent = new Link(down, up);
  const scheduler = { name: "htcondor", prepare: async () => {}, remoteExec: () => "" };
  return new RunnerLinks({ link: async () => agent }, scheduler);
}

const failing = (words) => (channel) => setImmediate(() => channel.destroy(new Error(words)));
const runner = (channel) => new Link(channel, channel, { ping: () => "pong" });

test("a way in that fails at once is an error with its words", async () => {
  await expect(reachingInBy(failing("Permission denied")).to("1.0", { relay: [] })).rejects.toThrow(
    /cannot reach into job 1.0 with condor_ssh_to_job.*Permission denied/,
  );
});

test("a job that the schedd has not located yet is tried again", async () => {
  const link = await reachingInBy(failing("use -auto-retry"), runner).to("1.0", { relay: [] });
  expect(await link.call("ping", null)).toBe("pong");
});

test("a way in that never answers is given up, and the next caller tries afresh", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  let outcome;
  const links = reachingInBy(() => {}, runner);
  links.to("1.0", { relay: [] }).catch((error) => {
    outcome = error.message;
  });
  for (let minutes = 0; minutes < 5 && !outcome; minutes++) await vi.advanceTimersByTimeAsync(60_000);
  expect(outcome).toMatch(/cannot reach into job 1.0.*no answer in 60 s/);
  expect(await (await links.to("1.0", { relay: [] })).call("ping", null)).toBe("pong");
});
