import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, scratchDir } from "@podferry/testkit";
import { TestProvider } from "@podferry/testkit/test-provider";
import { expect, onTestFinished, test } from "vitest";
import { interlinkBackend } from "../src/index.ts";
import { upstreamSiteDouble } from "./upstream-site-double.ts";

// The fixture is what the first release stored. Never edit it.
const FIXTURE = new URL("./fixtures/format-1", import.meta.url);

test("a state directory of format 1 opens whole, and only the pod that was held back is sent", async () => {
  const stateDir = scratchDir();
  cpSync(FIXTURE, stateDir, { recursive: true });
  const site = await upstreamSiteDouble("plugin");
  site.states.set("running", { app: { running: {} } });
  const config = { url: site.url, stock: { pollIntervalSeconds: 0.03 } };
  const rig = await TestProvider.open(interlinkBackend, config, { stateDir, servesOthers: true });
  onTestFinished(() => rig.abandon().finally(() => site.close()));
  const seen = () =>
    Object.fromEntries(rig.uids.map((uid) => [uid, [rig.report(uid).status.phase, rig.report(uid).jobId]]));
  expect(seen()).toEqual({ failed: ["Failed", "42"], running: ["Running", "42"], held: ["Pending", undefined] });

  site.states.set("running", { app: { terminated: { exitCode: 0 } } });
  const input = JSON.parse(readFileSync(join(stateDir, "backend/interlink/pods/held/input.json"), "utf8"));
  await rig.provider.update({ ...input, configMaps: [{ metadata: { name: "settings" }, data: { MODE: "fixed" } }] });
  const later = { running: ["Succeeded", "42"], held: ["Pending", "42"] };
  await eventually(() => expect(seen()).toMatchObject(later));
  expect(site.submitted).toEqual(["held"]);
});
