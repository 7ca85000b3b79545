import { basename } from "node:path";
import { type ArrayTasks, parseArrayTasks, TASKS_FILE } from "../protocol/array.ts";
import type { TransportKind } from "../protocol/job-directory.ts";
import { claimAs, ownJob } from "./claimant.ts";
import type { JobFiles } from "./job-files.ts";
import { JobHost } from "./job-host.ts";
import { transportOf } from "./transport.ts";

/** Without podferry, a sweep whose every pod fails would otherwise go on to its end. */
async function countFailure(files: JobFiles, tasks: ArrayTasks): Promise<void> {
  if (tasks.mostFailures === undefined) return;
  for (let count = 0; count < tasks.mostFailures; count++) if (await files.createExclusively(`failed.${count}`)) return;
  // In place, since NFS may go on believing that a new name is missing.
  await files.write(TASKS_FILE, Buffer.from(JSON.stringify({ ...tasks, uids: [] })));
}

/** Runs the one pod of this task, and returns the job's exit code. A pod that it does not take is offered again. */
export async function runTask(kind: Exclude<TransportKind, "transfer">, arrayDir: string): Promise<number> {
  const transport = transportOf(kind, arrayDir);
  const host = new JobHost(transport);
  const job = { ...ownJob(), allocationId: basename(arrayDir) };
  const { files } = transport.open(job.allocationId);
  const tasks = parseArrayTasks((await files.read(TASKS_FILE)) ?? "");
  const uid = tasks.uids[job.task];
  const pod = uid && (await claimAs(transport.open(uid), job.id, { reported: { job } }));
  if (!pod) return 0;
  void host.warned.then(() => host.stopBeforeTimeLimit());
  const { phase } = await host.run(pod);
  if (phase !== "Succeeded" && !pod.isStopping) await countFailure(files, tasks).catch(() => {});
  await host.close();
  return phase === "Succeeded" ? 0 : 1;
}
