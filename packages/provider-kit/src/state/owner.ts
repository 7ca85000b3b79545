import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { SetupError } from "@podferry/core";
import { readIfPresent, unlessMissing, writeFileAtomically } from "@podferry/system/files";
import { parseJson } from "@podferry/system/json";
import { checkFormat, damaged, STATE_FORMAT } from "./format.ts";

interface Owner {
  readonly format: number;
  readonly ownerId: string;
  readonly backend?: string;
  readonly node?: string;
}

/** A cluster's Node, which remembers the owner id beyond the state directory. */
export interface OwningNode {
  readonly name: string;
  /** The id under which another state directory served this Node, which no daemon uses any more. */
  inheritOwnerId(): Promise<string | undefined>;
}

/** Where the engine, the batch backends and the interLink client keep theirs. */
const POD_DIRS = ["pods", "backend/pods", "backend/interlink/pods"];

async function holdsPods(stateDir: string): Promise<boolean> {
  const lists = await Promise.all(POD_DIRS.map((dir) => unlessMissing(readdir(join(stateDir, dir)))));
  return lists.some((names) => names?.length);
}

/** Reads the directory's id, making one on first use. Only one backend can make sense of the pods stored in it. */
export async function claimOwnerId(
  stateDir: string,
  backend: string | undefined,
  sync = true,
  node?: OwningNode,
): Promise<string> {
  const path = join(stateDir, "owner.json");
  const bytes = await readIfPresent(path);
  const stored = bytes && (parseJson(bytes.toString()) as Owner);
  if (bytes) checkFormat(path, stored);
  if (stored && !/^[0-9a-f]{16}$/.test(stored.ownerId)) throw damaged(path, "it holds no owner id");
  const nodeName = node?.name ?? stored?.node;
  if (stored && (backend === undefined || (stored.backend === backend && stored.node === nodeName)))
    return stored.ownerId;
  if (stored?.backend && stored.backend !== backend && (await holdsPods(stateDir))) {
    throw new SetupError(
      `${stateDir} holds pods of the ${stored.backend} backend, and backend.type is now ${backend}`,
      `delete those pods under the ${stored.backend} backend first, or use another stateDir`,
    );
  }
  // The id stays with the old name, whose next daemon would otherwise take this one's jobs for orphans.
  const leavesId = stored?.node !== undefined && stored.node !== nodeName && !(await holdsPods(stateDir));
  const ownerId =
    (leavesId ? undefined : stored?.ownerId) ??
    (await node?.inheritOwnerId()) ??
    Buffer.from(crypto.getRandomValues(new Uint8Array(8))).toString("hex");
  await writeFileAtomically(
    path,
    `${JSON.stringify({ format: STATE_FORMAT, ownerId, backend, node: nodeName } satisfies Owner)}\n`,
    {
      sync,
    },
  );
  return ownerId;
}
