import type { LaunchOptions } from "@podferry/job-runner/protocol";
import { quote } from "../ssh/quote.ts";

const MARK = "podferry-doctor";

/** Runs in the trial job before its pod, after `setup`, and writes what it finds to the job's stderr. */
export function trialScript(jobsDir: string, launch: LaunchOptions): string {
  return `try() { if said=$(eval "$2" 2>&1); then result=ok; else result=failed; fi; printf '%s ' ${MARK} $1 $result $said; echo; }
set -f
try node '"$node" --version && echo on $(uname -n)'
try shared ${quote(`test -d ${quote(jobsDir)}`)}
try survey ${quote(`"$podferry_node" "$podferry_runner" survey ${quote(JSON.stringify(launch))}`)}`;
}

export interface Finding {
  readonly isOk: boolean;
  readonly said: string;
}

export function readTrial(stderr: string): Map<string, Finding> {
  const lines = stderr.matchAll(new RegExp(`^${MARK} (\\w+) (ok|failed) ?(.*)$`, "gm"));
  return new Map(
    [...lines].map(([, name = "", result, said = ""]) => [name, { isOk: result === "ok", said: said.trim() }]),
  );
}
