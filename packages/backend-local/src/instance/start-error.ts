import { rmSync, statSync } from "node:fs";
import { segmentPath } from "@podferry/logs/segments";
import { readTextIfPresent } from "@podferry/system/files";
import { readReport, readStartError, writeStartError } from "./records.ts";

const MAX_COMPLAINT_BYTES = 4096;

/** How each stage of a launch gives up. `env` is called by a path that no script's own use of it has. */
const COMPLAINTS: readonly { readonly exitCodes: readonly number[]; readonly pattern: RegExp }[] = [
  { exitCodes: [125, 126, 127], pattern: /^\S*\/\.\/env: (.*)/ },
  { exitCodes: [1], pattern: /^(bwrap: .*)/ },
  { exitCodes: [255], pattern: /^(?:\S*ERROR +: |\S*FATAL:\S* {3})(.*)/ },
];

export function launchComplaint(exitCode: number, output: string, program?: string): string | undefined {
  // Newer coreutils leave the path out. Then only the program's name tells whose `env` it was.
  // The curly quotes are escaped, since one character beyond ASCII doubles the bundle's size in memory and slows its reading.
  const [, bare, named] = /^env: (['\u2018](.*)['\u2019]: .*)/.exec(output) ?? [];
  if ((exitCode === 126 || exitCode === 127) && bare && named === program) return bare;
  const complaint = COMPLAINTS.find(({ exitCodes }) => exitCodes.includes(exitCode));
  return complaint?.pattern.exec(output)?.[1];
}

/** If the launcher and not the command ended the instance, moves its words from the log to the start error. */
export function recordLaunchFailure(dir: string, exitCode: number, program: string | undefined): void {
  const [log, report] = [segmentPath(dir, 0), readReport(dir)];
  if (exitCode === 0 || report?.hasStarted || readStartError(dir)) return;
  if ((statSync(log, { throwIfNoEntry: false })?.size ?? 0) > MAX_COMPLAINT_BYTES) return;
  const output = readTextIfPresent(log) ?? "";
  // With a report that does not say "started", whatever was printed is not the command's.
  const complaint = report?.failure ?? launchComplaint(exitCode, output, program) ?? (report && output.trim());
  if (!complaint) return;
  writeStartError(dir, `unable to start container process: ${complaint}`);
  rmSync(log, { force: true });
}
