import type { Phase, PodCondition } from "../../contracts/index.ts";
import type { Revision } from "../lifecycle/plan.ts";
import { timestamp } from "../text.ts";
import { hasRun, passedInit, type Row } from "./row.ts";

type Verdict = Pick<PodCondition, "status" | "reason" | "message">;

export interface ConditionInputs {
  readonly rows: readonly Row[];
  readonly phase: Phase;
  readonly hasSandbox: boolean;
  readonly revision: Revision;
}

const TRUE: Verdict = { status: "True" };

function falseFor(rows: readonly Row[], reason: string, what: string): Verdict {
  if (rows.length === 0) return TRUE;
  return {
    status: "False",
    reason,
    message: `containers with ${what} status: [${rows.map(({ status }) => status.name).join(" ")}]`,
  };
}

function initialized({ rows, phase }: ConditionInputs): Verdict {
  if (phase === "Succeeded") return { status: "True", reason: "PodCompleted" };
  const appRan = (row: Row): boolean =>
    row.role === "app" && hasRun(row) && row.status.state?.terminated?.reason !== "ContainerStatusUnknown";
  if (rows.some(appRan)) return TRUE;
  return falseFor(
    rows.filter((row) => row.role !== "app" && !passedInit(row)),
    "ContainersNotInitialized",
    "incomplete",
  );
}

function containersReady({ rows, phase }: ConditionInputs): Verdict {
  if (phase === "Succeeded") return { status: "False", reason: "PodCompleted" };
  if (phase === "Failed") return { status: "False", reason: "PodFailed" };
  return falseFor(
    rows.filter(({ role, status }) => role !== "init" && !status.ready),
    "ContainersNotReady",
    "unready",
  );
}

function gatesReady({ revision }: ConditionInputs): Verdict {
  const messages = revision.gates
    .filter(({ status }) => status !== "True")
    .map(({ type, status }) =>
      status === undefined
        ? `corresponding condition of pod readiness gate "${type}" does not exist.`
        : `the status of pod readiness gate "${type}" is not "True", but ${status}`,
    );
  return messages.length === 0
    ? TRUE
    : { status: "False", reason: "ReadinessGatesNotReady", message: messages.join(", ") };
}

/** The kubelet's own five. `previous` gives the time at which each last flipped. */
export function conditionsOf(
  inputs: ConditionInputs,
  previous: readonly PodCondition[],
  nowMs: number,
): PodCondition[] {
  const containers = containersReady(inputs);
  const verdicts: Record<string, Verdict> = {
    PodReadyToStartContainers: { status: inputs.hasSandbox ? "True" : "False" },
    Initialized: initialized(inputs),
    Ready: containers.status === "True" ? gatesReady(inputs) : containers,
    ContainersReady: containers,
    PodScheduled: TRUE,
  };
  return Object.entries(verdicts).map(([type, verdict]) => {
    const unchanged = previous.find((condition) => condition.type === type && condition.status === verdict.status);
    const lastTransitionTime = unchanged?.lastTransitionTime ?? timestamp(nowMs);
    return { type, ...verdict, lastTransitionTime, observedGeneration: inputs.revision.generation };
  });
}
