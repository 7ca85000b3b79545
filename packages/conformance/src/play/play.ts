import { deepStrictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { isTerminal } from "@podferry/core/status";
import type { Action, Look, Scenario, Step } from "../scenarios/scenario.ts";
import { brokenInvariants } from "./invariants.ts";
import { readLog, readPage } from "./reading.ts";
import type { Subject } from "./subject.ts";
import { anonymise, type Json, linesOf, summariseEvents, summarisePhase, summariseStatus } from "./summary.ts";
import { eventually, latestMeeting, waitFor } from "./waiting.ts";

/** What each look saw, by its label. */
export type Sightings = Readonly<Record<string, Json>>;

interface PlayOptions {
  /** For each wait. */
  readonly timeoutMs: number;
  /** Without it the run is a recording, and each look first waits for the pod to come to rest. */
  readonly expected?: Sightings;
  /** Looks that this subject has no way to make. */
  readonly omit?: (look: Look) => boolean;
}

const REST_MS = 3000;

export function labelOf(step: Look, index: number): string {
  const { see, ...details } = step;
  return `${index + 1}. ${see} ${JSON.stringify(details).replaceAll('"', "").slice(1, -1)}`;
}

async function act(subject: Subject, action: Action, timeoutMs: number): Promise<unknown> {
  switch (action.do) {
    case "wait":
      return waitFor(subject, action.until, timeoutMs);
    case "update":
      return subject.update(action.change);
    case "delete":
      return subject.delete(action.gracePeriodSeconds);
    case "signal":
      return subject.session(action).catch(() => undefined);
  }
}

async function look(subject: Subject, step: Look, expected: Json | undefined, timeoutMs: number): Promise<Json> {
  const settled = async (read: () => Json, mayTrail: boolean): Promise<Json> => {
    if (expected === undefined) await sleep(REST_MS);
    else if (mayTrail) await eventually(() => isDeepStrictEqual(anonymise(read(), subject), expected), timeoutMs);
    return read();
  };
  switch (step.see) {
    case "status": {
      const first = await waitFor(subject, step.when, timeoutMs);
      const summarise = step.phaseOnly ? summarisePhase : summariseStatus;
      const mayTrail = subject.amendsFinalStatus || !isTerminal(first);
      return settled(() => summarise(latestMeeting(subject, step.when) ?? first), mayTrail);
    }
    case "events": {
      const chosen = (): Subject["events"] => subject.events.filter((event) => step.reasons.includes(event.reason));
      return settled(() => summariseEvents(chosen(), step.withoutMessages ?? false), true);
    }
    case "logs":
      return readLog(subject, step, timeoutMs);
    case "session": {
      const { stdout, stderr, exitCode } = await subject.session(step);
      // An attach has no exit code of its own.
      return { stdout: linesOf(stdout), stderr: linesOf(stderr), ...(step.command && { exitCode }) };
    }
    case "page":
      return readPage(subject, step.path);
  }
}

export const isLook = (step: Step): step is Look => "see" in step;

/** Takes the pod through the steps. Given `expected`, it rejects unless the pod did as it did on the kubelet. */
export async function play(scenario: Scenario, subject: Subject, options: PlayOptions): Promise<Sightings> {
  const seen: Record<string, Json> = {};
  const wanted: Record<string, Json | undefined> = {};
  const compare = (): void => {
    if (options.expected) deepStrictEqual(seen, wanted);
  };
  try {
    for (const [index, step] of scenario.steps.entries()) {
      if (!isLook(step)) await act(subject, step, options.timeoutMs);
      else if (!options.omit?.(step)) {
        const label = labelOf(step, index);
        const expected = options.expected?.[label];
        seen[label] = anonymise(await look(subject, step, expected, options.timeoutMs), subject);
        wanted[label] = expected;
      }
    }
  } finally {
    // An earlier difference explains more than the step that then got stuck.
    compare();
  }
  deepStrictEqual(brokenInvariants(subject.statuses, subject.manifest.pod.spec), []);
  return seen;
}
