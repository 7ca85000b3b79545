import { mkdirSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@podferry/testkit";
import { expect, test } from "vitest";
import { writeVolume } from "./atomic-writer.ts";
import { prepareHostPath } from "./host-path.ts";
import { resolveSubPath } from "./sub-path.ts";

const file = (path, text, mode = 0o644) => ({ path, data: Buffer.from(text), mode });

test("an update swaps all files at once, and an unchanged volume is left alone", async () => {
  const dir = scratchDir();
  await writeVolume(dir, [file("a/b", "1", 0o666), file("old", "1")]);
  const first = readlinkSync(join(dir, "..data"));
  expect(statSync(join(dir, "a/b")).mode & 0o777).toBe(0o666);
  await writeVolume(dir, [file("a/b", "1", 0o666), file("old", "1")]);
  expect(readlinkSync(join(dir, "..data"))).toBe(first);
  await writeVolume(dir, [file("a/b", "2"), file("new", "2")]);
  expect(readdirSync(dir).sort()).toEqual([readlinkSync(join(dir, "..data")), "..data", "a", "new"]);
  expect([readlinkSync(join(dir, "a")), readFileSync(join(dir, "a/b"), "utf8")]).toEqual(["..data/a", "2"]);
});

test("a subPath is made if missing, and cannot follow a link out of its volume", async () => {
  const [volume, outside] = [realpathSync(scratchDir()), scratchDir()];
  symlinkSync(outside, join(volume, "link"));
  expect(await resolveSubPath(volume, "a/./b")).toBe(join(volume, "a/b"));
  await expect(resolveSubPath(volume, "link/new")).rejects.toThrow("leads out of its volume");
  expect(readdirSync(outside)).toEqual([]);
});

test("a host path is checked after its links are followed, and before it is created", async () => {
  const [allowed, outside] = [scratchDir(), scratchDir()];
  symlinkSync(outside, join(allowed, "link"));
  mkdirSync(join(allowed, "dir"));
  await expect(
    prepareHostPath({ path: join(allowed, "link/new"), type: "DirectoryOrCreate" }, [allowed]),
  ).rejects.toThrow("outside security.allowedHostPaths");
  await expect(prepareHostPath({ path: join(allowed, "dir"), type: "File" }, [allowed])).rejects.toThrow(
    "is not a file",
  );
  expect(readdirSync(outside)).toEqual([]);
});
