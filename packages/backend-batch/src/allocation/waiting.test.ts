import { defaultedPod } from "@podferry/testkit/test-provider";
import { expect, test } from "vitest";
import { announcementsOf } from "./announcements.ts";
import { decide } from "./decide.ts";
import { restore } from "./journal.ts";
import { obstacleOf } from "./obstacle.ts";
import { reduce } from "./reduce.ts";
import { statusOf } from "./status.ts";

const MINUTE = 60_000;
const plain = { name: "plain", image: "i" };
const needy = { name: "needy", image: "i", envFrom: [{ secretRef: { name: "s" } }] };
const mounting = {
  volumes: [{ name: "v", secret: { secretName: "s" } }],
  containers: [plain, { ...plain, name: "other", volumeMounts: [{ name: "v", mountPath: "/v" }] }],
};

function bound(spec, fields = {}) {
  const pod = defaultedPod(spec);
  const binding = { uid: "u", pod, obstacle: obstacleOf({ pod }), launcher: "plain" };
  const stored = { startedAtMs: 0, revision: 1, ...fields };
  return restore("u", { hasLiveFiles: true }, [{ ...binding, fields: stored }], 0);
}

test.each([
  ["a volume's Secret", mounting, 'MountVolume.SetUp failed for volume "v" : secret "s" not found'],
  ["the Secret of every app container", { containers: [needy] }, 'Error: secret "s" not found'],
  ["that of its first init container", { initContainers: [needy], containers: [plain] }, 'Error: secret "s" not found'],
])("a pod that lacks %s is not submitted, says so once, and goes on when it comes", (_, spec, message) => {
  const state = bound(spec);
  const found = { ...decide(state, 0).next.fact, atMs: 0 };
  const waiting = reduce(state, found);
  expect(announcementsOf(state, found, waiting)).toMatchObject([{ type: "Warning", message }]);
  expect(decide(waiting, 0).next).toBeUndefined();
  const { pod } = waiting.pods[0];
  const obstacle = obstacleOf({ pod, secrets: [{ metadata: { name: "s" } }] });
  const changed = { type: "specChanged", uid: "u", pod, launcher: "plain", obstacle, atMs: 0 };
  expect(decide(reduce(waiting, changed), 0).next).toEqual({ action: { type: "connect" } });
});

test.each([
  ["another app container", { containers: [needy, plain] }],
  ["an init container", { initContainers: [plain], containers: [needy] }],
])("a pod in which %s can start is submitted", (_, spec) => {
  expect(decide(bound(spec), 0).next).toEqual({ action: { type: "connect" } });
});

test("a queued pod says so where kubectl looks, with an estimate that only a large change moves", () => {
  const queried = (state, startsAtMs) =>
    reduce(state, {
      type: "queried",
      job: { id: "7", state: { phase: "queued", reason: "Priority", startsAtMs } },
      atMs: 0,
    });
  const state = queried(
    bound({ initContainers: [plain], containers: [needy] }, { submitBegan: true, jobId: "7" }),
    60 * MINUTE,
  );
  const waiting = (reason) => [{ state: { waiting: { reason } } }];
  expect(statusOf(state, state.pods[0])).toMatchObject({
    message: "job 7 is queued: Priority; the scheduler expects it to start at 1970-01-01T01:00:00Z",
    initContainerStatuses: waiting("JobQueued"),
    containerStatuses: waiting("PodInitializing"),
  });
  const unexplained = { ...state, stage: { name: "queued" } };
  expect(statusOf(unexplained, state.pods[0]).initContainerStatuses).toMatchObject(waiting("PodInitializing"));
  expect(queried(state, 64 * MINUTE)).toBe(state);
  expect(queried(state, 70 * MINUTE).stage.startsAtMs).toBe(70 * MINUTE);
});
