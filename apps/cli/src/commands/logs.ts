import { type LogRequest, messageOf } from "@podferry/core";
import { containersOf } from "@podferry/core/spec";
import { chooseLogAttempt } from "@podferry/core/status";
import { ifPossible } from "@podferry/system/if-possible";
import { CommandError, EXIT } from "../exit.ts";
import { prefixLines } from "../print/prefix-lines.ts";
import { note, write } from "../print/terminal.ts";
import { containerIn } from "../runs/container.ts";
import { type FindOptions, hasEnded, nameOf, podsIn, podsOfFound, Runs } from "../runs/find.ts";
import type { OpenRun } from "../runs/open-run.ts";
import type { PodRecord } from "../runs/record.ts";

export interface LogOptions extends FindOptions, Pick<LogRequest, "follow" | "previous" | "timestamps"> {
  readonly container?: string;
  readonly allContainers?: boolean;
  readonly tail?: number;
  readonly since?: number;
}

async function copy(run: OpenRun, request: LogRequest, prefix: string): Promise<void> {
  const log = await run.logs(request, new AbortController().signal);
  for await (const bytes of prefix ? prefixLines(prefix, log) : log) await write(process.stdout, bytes);
}

/** A Job's logs are those of all its pods. With `follow`, it waits for containers and pods that have not started. */
export function logs(word: string, options: LogOptions): Promise<number> {
  const { follow, previous, timestamps, tail, since, allContainers } = options;
  const sinceMs = since === undefined ? undefined : Date.now() - since;
  const selection = {
    follow,
    previous,
    timestamps,
    sinceMs,
    tailLines: tail === undefined || tail < 0 ? undefined : tail,
  };
  return Runs.with(options, async (runs) => {
    const all = await runs.find(word);
    const [{ run }] = all;
    const { pod: template } = run.state.workloadOf(all[0]);
    const containers = allContainers
      ? containersOf(template).map(({ container }) => container.name)
      : [containerIn(template, options.container)];
    const isSingle = all.length === 1 && all[0].kind === "pod" && containers.length === 1;
    const copies = new Map<string, Promise<unknown>>();
    let failures = 0;

    function* unread(): Generator<{ pod: PodRecord; request: LogRequest }> {
      for (const pod of all.flatMap(podsOfFound).flatMap(podsIn))
        for (const request of containers.map((container) => ({ ...selection, uid: pod.uid, container }))) {
          const report = { ...pod, namespace: "", status: pod.status ?? {} };
          const isReady = ifPossible(() => chooseLogAttempt(report, request)) !== undefined;
          const needsAnswer = isSingle && (!follow || pod.isArchived);
          if ((isReady || needsAnswer) && !copies.has(`${pod.uid} ${request.container}`)) yield { pod, request };
        }
    }

    const isDone = (): boolean => !follow || run.isOver || all.every(hasEnded) || (isSingle && copies.size > 0);
    for (let isLast = false; !isLast; ) {
      isLast = isDone();
      for (const { pod, request } of unread()) {
        const copying = copy(run, request, isSingle ? "" : `[${pod.name}/${request.container}] `).catch((error) => {
          failures++;
          note(messageOf(error));
        });
        copies.set(`${pod.uid} ${request.container}`, copying);
        if (!follow || pod.isArchived) await copying;
      }
      if (!isLast) await run.until(() => isDone() || !unread().next().done, { everyMs: 100 });
    }
    await Promise.all(copies.values());
    if (copies.size === 0)
      throw new CommandError(`${all[0].kind} ${nameOf(all[0])} has no log yet`, "add -f to wait for it");
    return failures === 0 ? EXIT.succeeded : EXIT.failed;
  });
}
