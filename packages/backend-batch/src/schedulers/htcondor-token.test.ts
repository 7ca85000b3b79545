import { readdir, readFile, writeFile } from "node:fs/promises";
import { scratchDir } from "@podferry/testkit";
import { expect, onTestFinished, test } from "vitest";
import { openShell } from "../ssh/open-shell.ts";
import { siteToken } from "./htcondor-token.ts";

test("a withdrawn token leaves nothing on the submit host, and is not copied again", async () => {
  const dir = scratchDir();
  const shell = openShell(undefined, { resolvePath: (path) => path });
  onTestFinished(() => shell.close());
  const token = siteToken(shell, `${dir}/token`, `${dir}/tokens/owner`);
  await writeFile(`${dir}/token`, "first\n");
  await token.refresh();
  expect(await readFile(`${dir}/tokens/owner/token`, "utf8")).toBe("first\n");

  await token.withdraw();
  await writeFile(`${dir}/token`, "second\n");
  await expect(token.refresh()).rejects.toThrow("shutting down");
  expect(await readdir(`${dir}/tokens`)).toEqual([]);
});
