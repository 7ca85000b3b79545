import { wordsOf } from "../ssh/checked-run.ts";
import type { RunResult } from "../ssh/site-shell.ts";
import type { Job, JobEnd, JobEndReason, JobState, SubmitOutcome } from "./scheduler.ts";

/** Without its colon a field is cut at 20 characters. The reason is free text, so it comes last. */
export const SQUEUE_FORMAT =
  "JobID:|,Name:|,State:|,exit_code:|,RestartCnt:|,BatchHost:@,StartTime:@,JobArrayID:|,Reason:";
export const SACCT_FORMAT = "JobIDRaw,JobName,State,ExitCode";

const ENDS: ReadonlyMap<string, readonly [JobEndReason, string]> = new Map([
  ["TIMEOUT", ["JobTimedOut", "reached its time limit"]],
  ["DEADLINE", ["JobTimedOut", "could not finish before its deadline"]],
  ["OUT_OF_MEMORY", ["JobOutOfMemory", "used more memory than it requested"]],
  ["PREEMPTED", ["JobPreempted", "was preempted"]],
  ["CANCELLED", ["JobCancelled", "was cancelled"]],
  ["NODE_FAIL", ["JobNodeLost", "lost its node"]],
  ["BOOT_FAIL", ["JobNodeLost", "was given a node that did not boot"]],
  ["REQUEUED", ["JobRequeued", "was stopped and requeued; a pod never runs twice"]],
]);

function namedEnd(job: string, state: string): JobEnd | undefined {
  const end = ENDS.get(state);
  return end && { reason: end[0], message: `${job} ${end[1]}` };
}

/** What is left of Slurm's own error 4021, for an output file that it cannot open, when it is printed as a signal. */
const LAUNCH_FAILURE_SIGNAL = 53;

/** `exit` is CODE:SIGNAL, or from squeue before 23.02 a wait status, in which Slurm also puts error numbers of its own. */
function exitEnd(job: string, exit: string): JobEnd {
  const [first = 0, second] = exit.split(":").map((part) => Number(part) || 0);
  const [code, signal] = second === undefined ? [first >> 8, first & 0x7f] : [first, second];
  if (signal === 0) return { reason: "JobExited", message: `${job} exited with code ${code}` };
  if (signal === LAUNCH_FAILURE_SIGNAL || (second === undefined && code !== 0))
    return { reason: "JobLaunchFailed", message: `${job} could not be launched (error ${exit})` };
  return { reason: "JobExited", message: `${job} was killed by signal ${signal}` };
}

function stateOf(id: string, fields: readonly string[]): JobState {
  const [state = "", exit = "", restarts, start = "", ...rest] = fields;
  const [host, startSeconds] = start.split("@");
  const [job, reason] = [`Slurm job ${id}`, rest.join("|").trim()];
  const ended = (end: JobEnd, { stopping = false, needsCancel = false } = {}): JobState => ({
    phase: "ended",
    ...end,
    stopping,
    needsCancel,
  });
  const requeued = Number(restarts) > 0 || /^(REQUEUE|SPECIAL_EXIT)/.test(state);
  const isOver = state === "COMPLETED" || state === "FAILED" || (ENDS.has(state) && state !== "REQUEUED");
  const end = namedEnd(job, requeued ? "REQUEUED" : state);
  if (end) return ended(end, { stopping: state === "COMPLETING", needsCancel: !isOver });
  if (isOver) return ended(exitEnd(job, exit));
  if (state === "COMPLETING") {
    const timedOut = reason === "TimeLimit" ? namedEnd(job, "TIMEOUT") : undefined;
    return ended(timedOut ?? { reason: "JobExited", message: `${job} is ending` }, { stopping: true });
  }
  if (state === "RESV_DEL_HOLD" || (state === "PENDING" && /^JobHeld|[ _]held/.test(reason))) {
    return ended({ reason: "JobHeld", message: `${job} was held (${reason})` }, { needsCancel: true });
  }
  const startsAtMs = Number(startSeconds) * 1000 || undefined;
  if (state === "PENDING") return { phase: "queued", reason: reason === "None" ? "Pending" : reason, startsAtMs };
  if (state === "CONFIGURING") return { phase: "queued", reason: "Configuring" };
  // A sibling cluster has started the job, and has not answered this query.
  if (state === "REVOKED") return { phase: "running" };
  // Suspended jobs too, and states of a later Slurm: to take a live job for ended would be the worse mistake.
  return { phase: "running", host };
}

function rowsOf(text: string, namePrefix: string): { id: string; allocationId: string; fields: string[] }[] {
  const rows = text.split("\n").flatMap((line) => {
    const [id = "", name = "", ...fields] = line.trim().split("|");
    const isOurs = /^\d+$/.test(id) && name.startsWith(namePrefix);
    return isOurs ? [{ id, allocationId: name.slice(namePrefix.length), fields }] : [];
  });
  // Each cluster of a federation lists its own copy of a job. The one that started it knows best.
  const rank = ({ fields: [state = ""] }: { fields: string[] }): number => -["PENDING", "REVOKED"].indexOf(state);
  return [...new Map(rows.sort((a, b) => rank(a) - rank(b)).map((row) => [row.id, row])).values()];
}

export function parseSqueue(text: string, namePrefix: string): Job[] {
  return rowsOf(text, namePrefix).map(({ id, allocationId, fields }) => {
    const [, taskId, arrayId] = /@((\d+)_[^@]+)$/.exec(fields[3] ?? "") ?? [];
    return {
      id,
      allocationId,
      state: stateOf(id, fields),
      ...(taskId && arrayId && { array: { id: arrayId, taskId } }),
    };
  });
}

export function parseSacct(text: string, namePrefix: string): Job[] {
  return rowsOf(text, namePrefix).map(({ id, allocationId, fields: [state = "", exit = ""] }) => ({
    id,
    allocationId,
    state: stateOf(id, [state.replace(/ by .*/, ""), exit]),
  }));
}

const STATE_BY_STEPD_WORDS: readonly (readonly [RegExp, string])[] = [
  [/Exceeded (job|step) memory limit|Detected \d+ oom.kill/, "OUT_OF_MEMORY"],
  [/DUE TO TIME LIMIT/, "TIMEOUT"],
  [/DUE TO PREEMPTION/, "PREEMPTED"],
  [/DUE TO NODE FAILURE/, "NODE_FAIL"],
  [/DUE TO JOB REQUEUE/, "REQUEUED"],
  [/\*\*\* JOB \d+ ON \S+ CANCELLED/, "CANCELLED"],
];

export function endFromOutput(stderr: string): JobEnd | undefined {
  const lines = stderr.split("\n").filter((line) => /^(slurmstepd\S*|\[[\dT:.-]+\]) error: /.test(line));
  const found = STATE_BY_STEPD_WORDS.find(([words]) => lines.some((line) => words.test(line)));
  return found && namedEnd("The Slurm job", found[1]);
}

const LOST_REPLY = /timed out|Zero Bytes|(send|receive|shutdown) failure|Unexpected message|reset by peer|Broken pipe/i;
/** Slurm's words for a refusal that passes by itself. Its other limits are on a job's size, which never shrinks. */
const NOT_NOW = [
  /(QOS|Assoc|Max)\w*Submit|MaxJobCount|job queue full|usage threshold|rate limit|Max powered up nodes/i,
  /temporarily|nodes are busy|ports are in use|currently unavailable|not usable now|down, drained or reserved/i,
  /submissions disabled|inactive or drain|Partition in DOWN state|maintenance reservation/i,
  /connect(ion)? failure|authentication|Munge|I\/O error|standby mode|(connect|talking) to (the )?database/i,
];
const REFUSED = /sbatch: (error|fatal|unrecognized|invalid|option)|sbatch: (command )?not found/;

export function parseSbatch(result: RunResult): SubmitOutcome {
  const id = /^(\d+)(;\S+)?$/m.exec(result.stdout.toString())?.[1];
  if (id !== undefined) return { outcome: "accepted", id };
  const message = wordsOf(result);
  if (result.exitCode === 0 || (result.exitCode > 128 && result.exitCode < 255) || LOST_REPLY.test(result.stderr)) {
    return { outcome: "unknown", message };
  }
  // One sentence serves for all of the accounting limits. Only a line before it, naming the limit, tells them apart.
  const isUnnamedLimit = /job submit limit/.test(result.stderr) && !/error: (QOS|Assoc|Max)/.test(result.stderr);
  if (isUnnamedLimit || NOT_NOW.some((words) => words.test(result.stderr))) return { outcome: "retry", message };
  return { outcome: REFUSED.test(result.stderr) ? "invalid" : "unknown", message };
}
