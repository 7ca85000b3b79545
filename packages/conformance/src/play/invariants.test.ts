import { expect, test } from "vitest";
import { brokenInvariants } from "./invariants.ts";

const spec = { initContainers: [{ name: "init" }], containers: [{ name: "app" }] };
const running = { running: { startedAt: "2030-01-01T00:00:00Z" } };
const exited = (exitCode) => ({ terminated: { exitCode, containerID: "id" } });

function status(phase, state, { init = exited(0), ...app } = {}) {
  return {
    phase,
    startTime: "2030-01-01T00:00:00Z",
    initContainerStatuses: [{ name: "init", containerID: "id", restartCount: 0, state: init }],
    containerStatuses: [{ name: "app", containerID: "id", restartCount: 0, state, ...app }],
  };
}

test("a pod that fails, backs off, restarts and succeeds breaks none", () => {
  const history = [
    { phase: "Pending" },
    status("Pending", { waiting: {} }, { init: running }),
    status("Running", exited(1)),
    status("Running", { waiting: {} }, { lastState: exited(1) }),
    status("Running", running, { restartCount: 1 }),
    status("Succeeded", exited(0), { restartCount: 1 }),
  ];
  expect(brokenInvariants(history, spec)).toEqual([]);
});

test.each([
  ["the pod was Failed while app ran", [status("Failed", running)]],
  ["app ran without an id or start time", [status("Running", running, { containerID: undefined })]],
  ["an app container began before init had succeeded", [status("Running", running, { init: running })]],
  ["the phase went from Failed to Succeeded", [status("Failed", exited(1)), status("Succeeded", exited(1))]],
  ["the exit code of app changed", [status("Running", exited(1)), status("Running", exited(0))]],
  ["app ran again without a restart being counted", [status("Running", exited(1)), status("Running", running)]],
  ["the restart count of app fell", [status("Running", running, { restartCount: 1 }), status("Running", running)]],
  ["app vanished from the status", [status("Running", running), { ...status("Running"), containerStatuses: [] }]],
])("finds that %s", (fault, history) => {
  expect(brokenInvariants(history, spec)).toEqual([fault]);
});
