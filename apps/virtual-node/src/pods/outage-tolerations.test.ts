import { expect, onTestFinished, test, vi } from "vitest";
import { ApiError } from "../api/api-error.ts";
import { OutageTolerations, outlastingTolerations } from "./outage-tolerations.ts";
import { TrackedPod } from "./tracked-pod.ts";

const of = (taint, tolerationSeconds) => ({
  key: `node.kubernetes.io/${taint}`,
  operator: "Exists",
  effect: "NoExecute",
  tolerationSeconds,
});
const DEFAULTS = [of("not-ready", 300), of("unreachable", 300)];
const UNLIMITED = [of("not-ready"), of("unreachable")];
const noSchedule = { operator: "Exists", effect: "NoSchedule" };
const otherValue = { ...of("unreachable"), operator: "Equal", value: "x" };

test.each([
  ["the API server's limits are lifted in place", [noSchedule, ...DEFAULTS], [noSchedule, ...UNLIMITED]],
  ["a pod that got none is given both", [], UNLIMITED],
  ["a user's limit stays", [of("unreachable", 60), DEFAULTS[0]], [of("unreachable", 60), UNLIMITED[0]]],
  ["a limit for every taint is a user's", [{ ...of("", 300), key: undefined }], undefined],
  ["only the first match counts", [{ operator: "Exists" }, ...DEFAULTS], undefined],
  ["a toleration of another value is no match", [otherValue], [otherValue, ...UNLIMITED]],
  ["nothing is written twice", UNLIMITED, undefined],
])("%s", (_, given, wanted) => {
  expect(outlastingTolerations(given, new Map(DEFAULTS.map(({ key }) => [key, 300])))).toEqual(wanted);
});

test("a cluster's own default is asked for once, and 300 is then a user's limit", async () => {
  const defaults = [of("not-ready", 20), of("unreachable", 20)];
  const patch = vi.fn(async () => ({ metadata: {}, spec: { tolerations: defaults } }));
  const tolerations = new OutageTolerations({ api: { patch }, onPatched: () => {} });
  for (const [name, given] of Object.entries({ a: defaults, b: defaults, own: DEFAULTS })) {
    const [tracked, pod] = [new TrackedPod(name), { metadata: { namespace: "n", name }, spec: { tolerations: given } }];
    await tolerations.grant(tracked, pod);
    await tolerations.grant(tracked, pod);
  }
  expect(patch.mock.calls.map(([path]) => path.split("/").at(-1))).toEqual([
    "a?dryRun=All",
    "a",
    "b",
    "own?dryRun=All",
  ]);
});

test("roles that lack the verb cost one request a minute, and need no restart once they have it", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: 0 });
  onTestFinished(() => vi.useRealTimers());
  const patch = vi.fn().mockRejectedValue(new ApiError(403, 'User "node" cannot patch resource "pods"'));
  const options = { api: { patch }, onPatched: vi.fn(), onRefused: vi.fn() };
  const tolerations = new OutageTolerations(options);
  const pods = ["a", "b", "c"].map((uid) => new TrackedPod(uid));
  const grantAll = async () => {
    const dueMs = [];
    for (const tracked of pods) {
      const metadata = { namespace: "n", name: tracked.uid, uid: tracked.uid };
      dueMs.push(await tolerations.grant(tracked, { metadata, spec: { tolerations: DEFAULTS } }));
    }
    return dueMs;
  };
  expect(await grantAll()).toEqual([60_000, 60_000, 60_000]);
  expect([patch, options.onRefused].map(({ mock }) => mock.calls.length)).toEqual([1, 1]);
  vi.setSystemTime(60_000);
  patch.mockResolvedValue({ metadata: {}, spec: { tolerations: DEFAULTS } });
  expect(await grantAll()).toEqual([undefined, undefined, undefined]);
  expect(options.onPatched).toHaveBeenCalledTimes(3);
});
