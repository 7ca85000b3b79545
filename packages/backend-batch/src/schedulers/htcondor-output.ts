import { z } from "zod";
import { wordsOf } from "../ssh/checked-run.ts";
import type { RunResult } from "../ssh/site-shell.ts";
import type { Job, JobEnd, JobEndReason, JobState, SubmitOutcome } from "./scheduler.ts";

// A job can set attributes of its own, and one bad value must not spoil the query for all the others.
const number = z.number().optional().catch(undefined);
const text = z.string().optional().catch(undefined);

const adSchema = z.object({
  ClusterId: z.number(),
  ProcId: number,
  JobMaterializeNextProcId: number,
  TotalSubmitProcs: number,
  PodferryPod: text,
  PodferryStatus: text,
  PodferryReleases: number,
  JobStatus: number,
  NumHolds: number,
  NumJobStarts: number,
  StageInFinish: number,
  RemoteHost: text,
  HoldReason: text,
  HoldReasonCode: number,
  HoldReasonSubCode: number,
  RemoveReason: text,
  LastVacateTime: number,
  VacateReason: text,
  ExitBySignal: z.boolean().optional().catch(undefined),
  ExitCode: number,
  ExitSignal: number,
});

type Ad = z.output<typeof adSchema>;

export const AD_ATTRIBUTES = Object.keys(adSchema.shape).join(",");

const STATUS = { idle: 1, removed: 3, completed: 4, held: 5 } as const;
export const SPOOLING_HOLD = 16;
/** A failed transfer of input, with ENOENT. */
export const MISSING_INPUT = { code: 13, subCode: 2 } as const;

/** The submit file has the schedd release such a job, and podferry meanwhile brings back what was purged. */
function awaitsInput({ HoldReasonCode, HoldReasonSubCode, NumHolds = 1, PodferryReleases = 0 }: Ad): boolean {
  const isMissing = HoldReasonCode === MISSING_INPUT.code && HoldReasonSubCode === MISSING_INPUT.subCode;
  return isMissing && NumHolds <= PodferryReleases;
}

/** For HTCondor's own limits, and for the policies of a site, which tell their cause only in words. */
function limitIn(words: string): JobEndReason | undefined {
  if (/memory/i.test(words)) return "JobOutOfMemory";
  return /wall ?(time|clock)|run ?time|time limit|duration/i.test(words) ? "JobTimedOut" : undefined;
}

function holdReason({
  HoldReasonCode: code = 0,
  HoldReasonSubCode: subCode,
  HoldReason: words = "",
}: Ad): JobEndReason {
  if (code === 34 || (code === 21 && subCode === 102)) return "JobOutOfMemory";
  if (code === 46 || code === 47) return "JobTimedOut";
  if ([6, 7, 8, 9, 13, 14].includes(code)) return "JobLaunchFailed";
  return ([3, 21, 26].includes(code) && limitIn(words)) || "JobHeld";
}

function interruption(job: string, ad: Ad): JobEnd {
  const words = ad.VacateReason ? ` (${ad.VacateReason})` : "";
  const never = "a pod never runs twice";
  if (/disconnect|reconnect|lease|not found at execution machine/i.test(words)) {
    return { reason: "JobNodeLost", message: `${job} lost its machine${words}; ${never}` };
  }
  if (ad.LastVacateTime) return { reason: "JobPreempted", message: `${job} was evicted${words}; ${never}` };
  return { reason: "JobRequeued", message: `${job} was interrupted and put back in the queue${words}; ${never}` };
}

const idOf = ({ ClusterId, ProcId = 0 }: Ad): string => `${ClusterId}.${ProcId}`;

function stateOf(ad: Ad, inQueue: boolean): JobState {
  const job = `HTCondor job ${idOf(ad)}`;
  const ended = (end: JobEnd, stopping = false): JobState => ({
    phase: "ended",
    ...end,
    stopping: inQueue && stopping,
    // A spooled job that has run waits for its output to be fetched, even after its removal.
    needsCancel: inQueue && (ad.JobStatus !== STATUS.removed || Boolean(ad.StageInFinish && ad.NumJobStarts)),
  });
  const hasSlot = ad.RemoteHost !== undefined;
  switch (ad.JobStatus) {
    case STATUS.idle:
      return ad.NumJobStarts ? ended(interruption(job, ad)) : { phase: "queued", reason: "Idle" };
    case STATUS.held:
      if (ad.HoldReasonCode === SPOOLING_HOLD) return { phase: "queued", reason: "SpoolingInput" };
      if (awaitsInput(ad)) return { phase: "queued", reason: "InputMissing" };
      return ended(
        { reason: holdReason(ad), message: `${job} was held: ${ad.HoldReason ?? "no reason given"}` },
        hasSlot,
      );
    case STATUS.removed: {
      const words = ad.RemoveReason ?? "no reason given";
      const reason = (!words.startsWith("via condor_rm") && limitIn(words)) || "JobCancelled";
      return ended({ reason, message: `${job} was removed: ${words}` }, hasSlot);
    }
    case STATUS.completed: {
      const how = ad.ExitBySignal ? `was killed by signal ${ad.ExitSignal}` : `exited with code ${ad.ExitCode}`;
      return ended({ reason: "JobExited", message: `${job} ${how}` });
    }
    default:
      return { phase: "running", host: ad.RemoteHost?.replace(/^.*@/, "") };
  }
}

/** HTCondor makes an array's tasks only as there is room. The last one stands for those that it has not made. */
function unmaterialized(ads: readonly Ad[]): Ad[] {
  return [...new Map(ads.map((ad) => [ad.ClusterId, ad])).values()].flatMap(
    ({ ClusterId, PodferryPod, TotalSubmitProcs: count = 0, JobMaterializeNextProcId = count }) =>
      JobMaterializeNextProcId < count
        ? { ClusterId, PodferryPod, JobMaterializeNextProcId, ProcId: count - 1, JobStatus: STATUS.idle }
        : [],
  );
}

/** Reads the `-json` output of condor_q or condor_history, which is empty when no job matches. */
export function parseAds(json: string, source: "queue" | "history"): Job[] {
  let ads: Ad[];
  try {
    ads = z.array(adSchema).parse(JSON.parse(json.trim() || "[]"));
  } catch (cause) {
    throw new Error(`cannot read HTCondor's list of jobs, which begins ${JSON.stringify(json.slice(0, 80))}`, {
      cause,
    });
  }
  return [...(source === "queue" ? unmaterialized(ads) : []), ...ads].flatMap((ad) => {
    if (ad.PodferryPod === undefined) return [];
    const state = stateOf(ad, source === "queue");
    const array = ad.JobMaterializeNextProcId ? { array: { id: `${ad.ClusterId}.0`, taskId: idOf(ad) } } : {};
    return [{ id: idOf(ad), allocationId: ad.PodferryPod, state, note: ad.PodferryStatus, ...array }];
  });
}

const NOT_NOW = /MAX_JOBS_|Can't find address|Failed to connect to|Failed to create cluster|AUTHENTICATE:/;
const MAY_BE_QUEUED = /Failed to commit|spool/i;
const REFUSED = /ERROR|condor_submit: (command )?not found/;

export function parseCondorSubmit(result: RunResult): SubmitOutcome {
  const id = /^((\d+)\.0) - \2\.\d+$/m.exec(result.stdout.toString())?.[1];
  if (id !== undefined && result.exitCode === 0) return { outcome: "accepted", id };
  const message = wordsOf(result);
  if (id !== undefined || result.exitCode === 0 || result.exitCode > 128) return { outcome: "unknown", message };
  // A commit that the schedd turned down comes with its reason on a second line. One whose reply was lost does not.
  const wasTurnedDown = /Failed to commit.*\n+ERROR: (?!.*(CEDAR|SECMAN|timed out))/.test(result.stderr);
  if (MAY_BE_QUEUED.test(result.stderr) && !wasTurnedDown) return { outcome: "unknown", message };
  if (NOT_NOW.test(result.stderr)) return { outcome: "retry", message };
  return { outcome: REFUSED.test(result.stderr) ? "invalid" : "unknown", message };
}
