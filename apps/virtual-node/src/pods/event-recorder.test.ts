import { SILENT_LOGGER } from "@podferry/core";
import { eventually } from "@podferry/testkit";
import { expect, onTestFinished, test, vi } from "vitest";
import { EventRecorder } from "./event-recorder.ts";

function recorder(lastBusyMs) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const [post, onDropped] = [vi.fn(async () => ({})), vi.fn()];
  const events = new EventRecorder({
    api: { post },
    nodeName: "n",
    lastBusyMs,
    onDropped,
    log: SILENT_LOGGER,
    signal: stop.signal,
  });
  const pod = { metadata: { namespace: "ns", name: "p", uid: "u" } };
  return {
    post,
    onDropped,
    record: (type, message) => events.record(pod, { atMs: Date.now(), type, reason: "R", message }),
  };
}

test("events wait while statuses are written, and repeats become one", async () => {
  let busy = true;
  const { post, record } = recorder(() => (busy ? Date.now() : 0));
  for (let i = 0; i < 50; i++) record("Warning", "again");
  expect(post).not.toHaveBeenCalled();
  busy = false;
  await eventually(() => expect(post).toHaveBeenCalledOnce());
  expect(post.mock.calls[0][1].count).toBe(50);
});

test("a flood of routine events is dropped, and leaves room for warnings", () => {
  const { onDropped, record } = recorder(Date.now);
  for (let i = 0; i < 1200; i++) record("Normal", `number ${i}`);
  record("Warning", "important");
  expect(onDropped).toHaveBeenCalledTimes(200);
});
