import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openShell } from "../ssh/open-shell.ts";
import { siteToken } from "./htcondor-token.ts";

test("a withdrawn token leaves nothing on the submit host, and is not copied again", async () => {
  const dir = await mkdtemp(join(tmpdir(), "token-"));
  const shell = openShell(undefined, { resolvePath: (path) => path });
  onTestFinished(() => shell.close().finally(() => rm(dir, { recursive: true })));
  const token = siteToken(shell, `${dir}/token`, `${dir}/tokens/owner`);
  await writeFile(`${dir}/token`, "first\n");
  await token.refresh();
  expect(await readFile(`${dir}/tokens/owner/token`, "utf8")).toBe("first\n");

  await token.withdraw();
  await writeFile(`${dir}/token`, "second\n");
  await expect(token.refresh()).rejects.toThrow("shutting down");
  expect(await readdir(`${dir}/tokens`)).toEqual([]);
});
