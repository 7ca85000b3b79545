import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { allContainerStatuses } from "@podferry/core/status";
import { eventually, scratchDir } from "@podferry/testkit";
import { TestProvider } from "@podferry/testkit/test-provider";
import { expect, onTestFinished, test } from "vitest";
import { localBackend } from "../src/index.ts";

// The fixture is what the first release stored, on a machine that has since been rebooted. Never edit it.
const FIXTURE = new URL("./fixtures/format-1", import.meta.url);

test("a state directory of format 1 opens whole, and its pods go on", async () => {
  const stateDir = scratchDir();
  cpSync(FIXTURE, stateDir, { recursive: true });
  const inputOf = (uid) => JSON.parse(readFileSync(new URL(`${FIXTURE}/pods/${uid}/input.json`), "utf8"));
  const rig = await TestProvider.open(localBackend, { launcher: "plain" }, { stateDir });
  const { provider } = rig;
  onTestFinished(() => rig.abandon());
  const summary = ({ status }) => [
    status.phase,
    ...allContainerStatuses(status).map(
      ({ name, state }) => `${name} ${state.terminated?.exitCode ?? state.waiting?.reason ?? "running"}`,
    ),
  ];
  const seen = () => Object.fromEntries(rig.uids.map((uid) => [uid, summary(rig.report(uid))]));

  expect(seen()).toEqual({
    failed: ["Failed", "init 0", "fails 3", "succeeds 0"],
    running: ["Running", "app running"],
    "backing-off": ["Running", "app CrashLoopBackOff"],
    waiting: ["Pending", "app CreateContainerConfigError"],
  });
  expect(await rig.logs("failed", "fails", { timestamps: true })).toMatch(/^2026-12-25T\S+Z giving up\n$/);

  const configMaps = [{ metadata: { name: "settings" }, data: { MODE: "fixed" } }];
  await Promise.all(["backing-off", "waiting"].map((uid) => provider.update({ ...inputOf(uid), configMaps })));
  const ended = {
    running: ["Failed", "app 137"],
    "backing-off": ["Succeeded", "app 0"],
    waiting: ["Succeeded", "app 0"],
  };
  await eventually(() => expect(seen()).toMatchObject(ended));
  expect([await rig.logs("running", "app"), await rig.logs("waiting", "app")]).toEqual(["working\n", "mode fixed\n"]);

  const { pod } = inputOf("waiting");
  expect(await provider.create({ pod: { ...pod, metadata: { ...pod.metadata, uid: "deleted" } } })).toEqual({
    outcome: "deleted",
  });
  await Promise.all(rig.uids.map((uid) => provider.forget(uid)));
  expect(readdirSync(join(stateDir, "pods"))).toEqual([]);
});
