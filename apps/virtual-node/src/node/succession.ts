import { randomBytes } from "node:crypto";
import { dirname, join } from "node:path";
import { makePrivateDirectory, readIfPresent, writeFileAtomically } from "@podferry/system/files";
import { type LeaseOptions, NodeLease } from "./lease.ts";

const heirPath = (stateDir: string): string => join(stateDir, "node", "heir");

/**
 * Names a state directory in the Lease. It begins with the owner id, which so outlives the directory. One that
 * inherited the id adds a mark of its own, lest a daemon on the old directory take it for itself.
 */
export async function directoryIdOf(stateDir: string, ownerId: string): Promise<string> {
  const mark = await readIfPresent(heirPath(stateDir));
  return mark ? `${ownerId}-${mark}` : ownerId;
}

/** Takes the Node from the daemon that last held it, once that is certainly gone, and returns its owner id. */
export async function succeed(
  stateDir: string,
  options: Omit<LeaseOptions, "directoryId">,
): Promise<string | undefined> {
  const holder = await new NodeLease({ ...options, directoryId: "" }).readHolder();
  const ownerId = holder?.match(/^[0-9a-f]{16}(?=[-_])/)?.[0];
  if (ownerId === undefined) return undefined;
  await makePrivateDirectory(dirname(heirPath(stateDir)));
  await writeFileAtomically(heirPath(stateDir), randomBytes(8).toString("hex"), { sync: true });
  await new NodeLease({ ...options, directoryId: await directoryIdOf(stateDir, ownerId) }).acquire();
  options.log.warn({ ownerId }, "the state directory is new; taking over the pods of the node's last daemon");
  return ownerId;
}
