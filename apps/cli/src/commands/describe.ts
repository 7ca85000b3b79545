import type { ContainerState, PodEvent } from "@podferry/core";
import { containersOf } from "@podferry/core/spec";
import { timestamp } from "@podferry/core/text";
import { summarizeJob } from "../print/job-summary.ts";
import { isNotable } from "../print/output.ts";
import { recordOf } from "../print/rows.ts";
import { summarize } from "../print/summary.ts";
import { containerStatuses, formatAge, formatTable } from "../print/table.ts";
import { print } from "../print/terminal.ts";
import { type FindOptions, type Found, podsIn, Runs } from "../runs/find.ts";
import type { PodRecord } from "../runs/record.ts";

const MOST_LISTED = 20;

type Fields = Readonly<Record<string, string | number | false | undefined>>;

const indented = (text: string): string => text.replace(/^(?=.)/gm, "  ");

function formatFields(fields: Fields): string {
  const given = Object.entries(fields).filter(([, value]) => value || value === 0);
  const width = Math.max(...given.map(([name]) => name.length)) + 3;
  return given.map(([name, value]) => `${`${name}:`.padEnd(width)}${String(value).trim()}\n`).join("");
}

function section(title: string, header: readonly string[], rows: readonly (readonly string[])[]): string {
  return rows.length === 0 ? "" : `${title}:\n${indented(formatTable(header, rows))}`;
}

function formatEvents(events: readonly PodEvent[]): string {
  const same = new Map<string, { readonly last: PodEvent; readonly count: number }>();
  for (const last of events.toSorted((a, b) => a.atMs - b.atMs)) {
    const key = `${last.reason} ${last.message}`;
    same.set(key, { last, count: (same.get(key)?.count ?? 0) + 1 });
  }
  const rows = [...same.values()].map(({ last: { type, reason, atMs, message }, count }) => [
    ...[type, reason, `${formatAge(Date.now() - atMs)}${count > 1 ? ` (x${count})` : ""}`],
    message.trim().replace(/\s+/g, " "),
  ]);
  return section("Events", ["Type", "Reason", "Age", "Message"], rows.slice(-MOST_LISTED));
}

function describeState({ running, terminated, waiting }: ContainerState = {}): string | undefined {
  if (running) return `Running since ${running.startedAt}`;
  const { reason, message } = terminated ?? waiting ?? {};
  const state = terminated ? `Exited ${terminated.exitCode} at ${terminated.finishedAt}` : waiting && "Waiting";
  return state && `${state} (${reason})${message ? `: ${message}` : ""}`;
}

function ofRun(found: Found): Fields {
  const { dir, state } = found.run;
  const { config, createdAtMs } = state.definition;
  const Namespace = state.workloadOf(found).pod.metadata.namespace;
  return {
    Namespace,
    Run: dir.id,
    Config: config.file,
    Created: timestamp(createdAtMs),
    Failure: state.run.failure?.message,
  };
}

function describePod(found: Found): string {
  const record = recordOf(found);
  const { state } = found.run;
  const pod = state.objectOf(record);
  const { phase = "Unknown", reason, message, podIP, conditions = [] } = pod.status ?? {};
  const containers = containersOf(pod).map(
    ({ container: { name, image, command = [], args = [], volumeMounts }, role }) => {
      const status = containerStatuses(pod).find((each) => each.name === name);
      const fields = formatFields({
        ...{ Role: role, Image: image, Command: [...command, ...args].map((word) => JSON.stringify(word)).join(" ") },
        ...{
          State: describeState(status?.state),
          "Last State": describeState(status?.lastState),
          Restarts: status?.restartCount,
        },
        Mounts: volumeMounts?.map((mount) => `${mount.mountPath} from ${mount.name}`).join(", "),
      });
      return indented(`${name}:\n${indented(fields)}`);
    },
  );
  const job = state.workloadOf(found).job;
  return [
    formatFields({
      ...{ Name: record.name, ...ofRun(found), "Controlled By": job && `job/${job.name}`, "Batch Job": record.jobId },
      ...{ Status: phase, Reason: reason, Message: message, IP: podIP },
    }),
    `Containers:\n${containers.join("")}`,
    section(
      "Conditions",
      ["Type", "Status"],
      conditions.map(({ type, status }) => [type, status]),
    ),
    formatEvents(record.events),
  ].join("");
}

function describeJob(found: Found): string {
  const { state } = found.run;
  const { job, status, succeeded, running, pending, failed, ...indexes } = summarizeJob(state, found.workload);
  const { verdict } = state.workloads[found.workload] ?? {};
  const { parallelism, completions, completionMode = "NonIndexed" } = job.spec;
  const pods = podsIn(found).filter(({ isRemoved }) => !isRemoved);
  const rowOf = (pod: PodRecord): string[] => [
    pod.name,
    summarize(state.objectOf(pod)).status,
    pod.status?.message ?? "",
  ];
  const failures = pods.filter((pod) => pod.status?.phase === "Failed").slice(0, MOST_LISTED);
  return [
    formatFields({
      ...{
        Name: job.name,
        ...ofRun(found),
        Status: `${status}${verdict ? ` (${verdict.reason}): ${verdict.message}` : ""}`,
      },
      ...{ Parallelism: parallelism, Completions: completions, "Completion Mode": completionMode },
      Pods: `${succeeded} succeeded, ${running} running, ${pending} pending, ${failed} failed`,
      "Completed Indexes": indexes.completedIndexes,
      "Failed Indexes": indexes.failedIndexes,
      Waiting: pods.find((pod) => pod.status?.phase === "Pending")?.status?.message,
    }),
    section("Failed Pods", ["Name", "Status", "Message"], failures.map(rowOf)),
    formatEvents(pods.flatMap(({ events }) => events.filter(isNotable))),
  ].join("");
}

export function describe(words: readonly string[], options: FindOptions): Promise<void> {
  return Runs.with(options, async (runs) => {
    const all = await runs.findEach(words);
    print(all.map((found) => (found.kind === "job" ? describeJob(found) : describePod(found))).join("\n"));
  });
}
