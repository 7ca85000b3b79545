/**
 * A hold keeps an image, or a part of one, from being pruned. It is a link to a path of its holder, and lapses when
 * that path goes, so a holder that dies needs to tell nobody. Several processes and machines may share a cache.
 */
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "@podferry/system/files";
import { sha256 } from "../sha256.ts";

/** A pruner that has not finished choosing by then has died. */
const CHOOSING_MS = 60_000;

/** The holder that a pod or a job keeps in its own directory. */
export const IMAGE_HOLDER = "images-in-use";

/** The hash that a file of the cache begins with. Files with one key are kept and removed together. */
export const keyOf = (name: string): string => name.split(".", 1)[0] ?? "";

function subdirectory(dir: string, name: string): string {
  mkdirSync(join(dir, name), { recursive: true, mode: 0o700 });
  return join(dir, name);
}

function isBeingPruned(dir: string): boolean {
  const pruners = subdirectory(dir, "pruners");
  const beganMs = (name: string): number => statSync(join(pruners, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return readdirSync(pruners).some((name) => Date.now() - beganMs(name) < CHOOSING_MS);
}

/** What exists of these keys when this resolves stays while `holder` does. */
export async function hold(dir: string, keys: readonly string[], holder: string): Promise<void> {
  const holds = subdirectory(dir, "holds");
  const links = keys.map((key) => join(holds, `${key}.${sha256(holder).slice(0, 32)}`));
  for (const link of links.filter((path) => !existsSync(path))) {
    try {
      symlinkSync(holder, link);
    } catch (error) {
      if (errorCode(error) !== "EEXIST") throw error;
    }
  }
  // A pruner that began earlier may not have seen these.
  while (isBeingPruned(dir)) await sleep(20);
}

/** `takeAway` gets the keys that are held, and must be quick: holders wait for it. */
export async function withHeldKeys(dir: string, takeAway: (held: Set<string>) => Promise<void>): Promise<void> {
  const marker = join(subdirectory(dir, "pruners"), randomUUID());
  const holds = subdirectory(dir, "holds");
  writeFileSync(marker, "");
  try {
    const held = new Set<string>();
    for (const name of readdirSync(holds)) {
      if (existsSync(join(holds, name))) held.add(keyOf(name));
      else rmSync(join(holds, name), { force: true });
    }
    await takeAway(held);
  } finally {
    rmSync(marker, { force: true });
  }
}
