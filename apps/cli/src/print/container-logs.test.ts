import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { ContainerLogs } from "./container-logs.ts";

const ended = (name) => ({ name, restartCount: 0, state: { terminated: { exitCode: 0, reason: "Completed" } } });

async function printed(logs, ...containerStatuses) {
  let text = "";
  const write = async (lines) => {
    text += lines;
  };
  const copier = new ContainerLogs({ logs: async (request) => logs(request) }, write, new AbortController().signal);
  const containers = containerStatuses.map(({ name }) => ({ name }));
  copier.changed({ metadata: { uid: "u" }, spec: { containers }, status: { phase: "Running", containerStatuses } });
  await copier.drained();
  return text;
}

test("an instance that has ended is printed before the next, even if its log is slower", async () => {
  async function* logs({ container, attempt }) {
    await sleep(container === "a" && attempt === 0 ? 50 : 0);
    yield Buffer.from(`run ${attempt}\n`);
  }
  expect(await printed(logs, { ...ended("a"), restartCount: 1 }, ended("b"))).toBe("[a] run 0\n[a] run 1\n[b] run 0\n");
});

test("a broken stream is resumed, and nothing is printed twice", async () => {
  let tries = 0;
  async function* logs() {
    yield Buffer.from(++tries === 1 ? "one\ntw" : "one\ntwo\n");
    if (tries === 1) throw new Error("connection lost");
  }
  expect(await printed(logs, ended("a"))).toBe("[a] one\n[a] two\n");
});
