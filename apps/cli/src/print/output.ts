import type { Pod, PodEvent } from "@podferry/core";
import { describeChanges } from "./progress.ts";
import { serialize } from "./serialize.ts";
import { summarize } from "./summary.ts";
import { formatFinalTables, formatRow, POD_HEADER, podRow } from "./table.ts";
import { note, print } from "./terminal.ts";

export interface OutputOptions {
  readonly output?: "json" | "yaml";
  readonly watch?: boolean;
}

/** What `run` writes to stdout. */
export interface Output {
  /** It is for one of many pods, of which only failures and warnings are told. */
  readonly isQuiet?: boolean;
  changed(pod: Pod): void;
  event(event: PodEvent): void;
  /** After the last change, and after all container output. */
  ended(pod: Pod): void;
}

/** The statuses already tell of these. */
const ROUTINE_REASONS = ["Created", "Started", "Pulled"];

/** Those that are worth telling once for many pods. */
export const isNotable = ({ type, reason }: PodEvent): boolean => type === "Warning" || reason === "JobSubmitted";

export function describeEvent({ reason, message, fieldPath }: PodEvent): string {
  const container = /\{(.+)\}$/.exec(fieldPath ?? "")?.[1];
  return `${reason}${container === undefined ? "" : ` (${container})`}: ${message.trim()}`;
}

function warnings(prefix: string): Output["event"] {
  return (event) => event.type === "Warning" && note(`warning: ${prefix}${describeEvent(event)}`);
}

function progressOutput(ageMs: () => number, prefix: string): Output {
  let shown: Pod | undefined;
  const noteWarning = warnings(prefix);
  const printStep = (text: string): void => print(`${(ageMs() / 1000).toFixed(1).padStart(5)}s  ${prefix}${text}\n`);
  return {
    changed(pod) {
      for (const sentence of describeChanges(shown, pod)) printStep(sentence);
      shown = pod;
    },
    event(event) {
      if (event.type === "Warning") noteWarning(event);
      else if (!ROUTINE_REASONS.includes(event.reason)) printStep(describeEvent(event));
    },
    ended: (pod) => print(`\n${formatFinalTables(pod, ageMs())}`),
  };
}

function quietOutput(prefix: string): Output {
  return {
    isQuiet: true,
    changed: () => {},
    event: (event) => (event.type === "Warning" ? warnings(prefix)(event) : note(event.message)),
    ended: (pod) => pod.status?.phase === "Failed" && print(`${prefix}${pod.status.reason ?? summarize(pod).status}\n`),
  };
}

function rowOutput(ageMs: () => number, prefix: string): Output {
  let shown: string | undefined;
  return {
    changed(pod) {
      const row = podRow(pod, ageMs());
      const widths = [Math.max(pod.metadata.name.length, 4), 5, 21, 8];
      const content = row.slice(0, -1).join();
      if (shown === undefined) print(formatRow(POD_HEADER, widths));
      if (shown !== content) print(formatRow(row, widths));
      shown = content;
    },
    event: warnings(prefix),
    ended: () => {},
  };
}

/** `name` is the pod's, if it is one of several. */
export function createOutput(options: OutputOptions, name: string, isOneOfMany: boolean): Output {
  const prefix = name && `${name}: `;
  if (isOneOfMany && !options.output && !options.watch) return quietOutput(prefix);
  const startMs = Date.now();
  const ageMs = (): number => Date.now() - startMs;
  if (options.output === undefined) return options.watch ? rowOutput(ageMs, prefix) : progressOutput(ageMs, prefix);
  const printPod = (pod: Pod): void => print(serialize(pod, { ...options, isOneOfSeveral: name !== "" }));
  const skip = (): void => {};
  return { changed: options.watch ? printPod : skip, event: warnings(prefix), ended: options.watch ? skip : printPod };
}
