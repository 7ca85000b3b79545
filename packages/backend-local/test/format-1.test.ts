import { cpSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { DEFAULT_SETTINGS, SILENT_LOGGER } from "@podferry/core";
import { allContainerStatuses } from "@podferry/core/status";
import { openBackend } from "@podferry/provider-kit";
import { removeTree } from "@podferry/system/files";
import { expect, onTestFinished, test, vi } from "vitest";
import { localBackend } from "../src/index.ts";

// The fixture is what the first release stored, on a machine that has since been rebooted. Never edit it.
const FIXTURE = new URL("./fixtures/format-1", import.meta.url);

test("a state directory of format 1 opens whole, and its pods go on", async () => {
  const stateDir = mkdtempSync(join(tmpdir(), "podferry-format-1-"));
  cpSync(FIXTURE, stateDir, { recursive: true });
  const inputOf = (uid) => JSON.parse(readFileSync(new URL(`${FIXTURE}/pods/${uid}/input.json`), "utf8"));
  const { value: config } = await localBackend.configSchema["~standard"].validate({ launcher: "plain" });
  const provider = await openBackend(localBackend, config, {
    stateDir,
    settings: DEFAULT_SETTINGS,
    log: SILENT_LOGGER,
    servesOthers: false,
  });
  onTestFinished(() => provider.close().then(() => removeTree(stateDir)));
  const seen = {};
  provider.watch((notice) => {
    for (const { uid, status } of notice.pods ?? (notice.pod ? [notice.pod] : [])) {
      const states = allContainerStatuses(status).map(
        ({ name, state }) => `${name} ${state.terminated?.exitCode ?? state.waiting?.reason ?? "running"}`,
      );
      seen[uid] = [status.phase, ...states];
    }
  });
  const logOf = async (uid, container, more) =>
    text(await provider.logs({ uid, container, ...more }, new AbortController().signal));

  expect(seen).toEqual({
    failed: ["Failed", "init 0", "fails 3", "succeeds 0"],
    running: ["Running", "app running"],
    "backing-off": ["Running", "app CrashLoopBackOff"],
    waiting: ["Pending", "app CreateContainerConfigError"],
  });
  expect(await logOf("failed", "fails", { timestamps: true })).toMatch(/^2026-12-25T\S+Z giving up\n$/);

  const configMaps = [{ metadata: { name: "settings" }, data: { MODE: "fixed" } }];
  await Promise.all(["backing-off", "waiting"].map((uid) => provider.update({ ...inputOf(uid), configMaps })));
  const ended = {
    running: ["Failed", "app 137"],
    "backing-off": ["Succeeded", "app 0"],
    waiting: ["Succeeded", "app 0"],
  };
  await vi.waitFor(() => expect(seen).toMatchObject(ended), { timeout: 120_000 });
  expect([await logOf("running", "app"), await logOf("waiting", "app")]).toEqual(["working\n", "mode fixed\n"]);

  const { pod } = inputOf("waiting");
  expect(await provider.create({ pod: { ...pod, metadata: { ...pod.metadata, uid: "deleted" } } })).toEqual({
    outcome: "deleted",
  });
  await Promise.all(Object.keys(seen).map((uid) => provider.forget(uid)));
  expect(readdirSync(join(stateDir, "pods"))).toEqual([]);
});
