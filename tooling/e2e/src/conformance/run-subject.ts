import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import {
  eventually,
  isLook,
  type Look,
  manifestOf,
  play,
  type Scenario,
  type Sightings,
  type Subject,
} from "@podferry/conformance/internal";
import type { Pod, PodStatus } from "@podferry/core";
import { allContainerStatuses, isTerminal } from "@podferry/core/status";
import { type CommandOptions, RunningCommand } from "@podferry/testkit/run-command";
import { labStageFor } from "./lab-stage.ts";

const TIMEOUT_MS = 120_000;

/** A run can be watched and interrupted, and nothing else. */
export function runCanExpress({ steps }: Scenario): boolean {
  return steps.every((step) =>
    isLook(step) ? step.see !== "session" && step.see !== "page" : step.do === "wait" || step.do === "delete",
  );
}

/** A run prints no events in JSON, and one log for all instances of each container that has begun. */
function isBeyondRun(look: Look, statuses: readonly PodStatus[]): boolean {
  if (look.see !== "logs") return look.see === "events";
  const container = allContainerStatuses(statuses.at(-1)).find(({ name }) => name === look.of);
  return look.options !== undefined || container?.restartCount !== 0 || container.state?.waiting !== undefined;
}

const impossible = (): Promise<never> => Promise.reject(new Error("podferry run cannot do this"));

/** Plays a scenario through `podferry run -o json --watch`, and returns its exit status and the one that it should have. */
export async function playThroughRun(
  configFile: string,
  [name, scenario]: readonly [string, Scenario],
  expected: Sightings,
  { timeoutMs = TIMEOUT_MS, ...options }: CommandOptions & { readonly timeoutMs?: number } = {},
): Promise<{ exitCode: number | null; expectedExitCode: number }> {
  const manifest = await manifestOf(name, scenario, await labStageFor(scenario));
  const items = [manifest.pod, ...manifest.configMaps, ...manifest.secrets];
  const command = new RunningCommand(["run", "-", "--config", configFile, "-o", "json", "--watch"], {
    ...options,
    input: JSON.stringify({ apiVersion: "v1", kind: "List", items }),
  });
  let hasClosed = false;
  const closed = command.ended.finally(() => {
    hasClosed = true;
  });
  let uid = "";
  const statuses: PodStatus[] = [];
  createInterface({ input: command.child.stdout as Readable }).on("line", (line) => {
    const pod: Pod = JSON.parse(line);
    uid = pod.metadata.uid;
    statuses.push(pod.status ?? {});
  });

  async function* linesOf(container: string, signal: AbortSignal): AsyncGenerator<Uint8Array> {
    const prefix = `[${container}] `;
    for (let read = 0; !signal.aborted && !(hasClosed && read === command.stderr.length); ) {
      await eventually(() => hasClosed || command.stderr.includes("\n", read), 1000);
      const end = hasClosed ? command.stderr.length : command.stderr.lastIndexOf("\n") + 1;
      const own = command.stderr
        .slice(read, end)
        .split("\n")
        .filter((line) => line.startsWith(prefix));
      read = end;
      yield Buffer.from(own.map((line) => `${line.slice(prefix.length)}\n`).join(""));
    }
  }

  // Two signals of one kind could merge into one.
  const interrupts: NodeJS.Signals[] = ["SIGINT", "SIGTERM"];
  const interrupt = async (): Promise<void> => void command.child.kill(interrupts.shift());
  try {
    await eventually(() => uid !== "" || hasClosed, timeoutMs);
    if (uid === "") throw new Error(`podferry run printed no pod:\n${command.stderr}`);
    const subject: Subject = {
      manifest,
      uid,
      statuses,
      events: [],
      amendsFinalStatus: false,
      delete: interrupt,
      logs: async (container, _options, signal) => linesOf(container, signal),
      update: impossible,
      session: impossible,
      connect: impossible,
    };
    await play(scenario, subject, { timeoutMs, expected, omit: (look) => isBeyondRun(look, statuses) });
  } finally {
    const isOver = isTerminal(statuses.at(-1));
    while (!isOver && interrupts.length > 0) await interrupt();
    await closed;
  }
  const hasSucceeded = statuses.at(-1)?.phase === "Succeeded" && interrupts.length === 2;
  return { exitCode: (await closed).exitCode, expectedExitCode: hasSucceeded ? 0 : 1 };
}
