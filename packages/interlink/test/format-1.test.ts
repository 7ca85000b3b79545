import { cpSync, mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DEFAULT_SETTINGS, SILENT_LOGGER } from "@podferry/core";
import { openBackend } from "@podferry/provider-kit";
import { removeTree } from "@podferry/system/files";
import { expect, onTestFinished, test, vi } from "vitest";
import { interlinkConfigSchema } from "../src/config.ts";
import { interlinkBackend } from "../src/index.ts";
import { upstreamSiteDouble } from "./upstream-site-double.ts";

// The fixture is what the first release stored. Never edit it.
const FIXTURE = new URL("./fixtures/format-1", import.meta.url);

test("a state directory of format 1 opens whole, and only the pod that was held back is sent", async () => {
  const stateDir = mkdtempSync(join(tmpdir(), "podferry-format-1-"));
  cpSync(FIXTURE, stateDir, { recursive: true });
  const site = await upstreamSiteDouble("plugin");
  site.states.set("running", { app: { running: {} } });
  const config = interlinkConfigSchema.parse({ url: site.url, stock: { pollIntervalSeconds: 0.03 } });
  const options = { stateDir, settings: DEFAULT_SETTINGS, log: SILENT_LOGGER, servesOthers: true };
  const provider = await openBackend(interlinkBackend, config, options);
  onTestFinished(async () => {
    await provider.close();
    site.close();
    await removeTree(stateDir);
  });
  const seen = {};
  provider.watch((notice) => {
    for (const { uid, status, jobId } of notice.pods ?? (notice.pod ? [notice.pod] : []))
      seen[uid] = [status.phase, jobId];
  });
  expect(seen).toEqual({ failed: ["Failed", "42"], running: ["Running", "42"], held: ["Pending", undefined] });

  site.states.set("running", { app: { terminated: { exitCode: 0 } } });
  const input = JSON.parse(readFileSync(join(stateDir, "backend/interlink/pods/held/input.json"), "utf8"));
  await provider.update({ ...input, configMaps: [{ metadata: { name: "settings" }, data: { MODE: "fixed" } }] });
  const later = { running: ["Succeeded", "42"], held: ["Pending", "42"] };
  await vi.waitFor(() => expect(seen).toMatchObject(later), { timeout: 60_000 });
  expect(site.submitted).toEqual(["held"]);
});
