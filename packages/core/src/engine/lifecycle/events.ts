import type { ContainerUser } from "../../contracts/index.ts";
import type { Plan, ProbeKind, Revision } from "./plan.ts";
import type { Ending, PodState, StopCause, Termination } from "./state.ts";

export type HookKind = "postStart" | "preStop";

export type ProbeResult = "passed" | "failed" | "errored";

export type PodFact =
  | { readonly type: "updated"; readonly revision: Revision }
  | { readonly type: "sandboxReady"; readonly ip: string }
  | { readonly type: "sandboxFailed" }
  | { readonly type: "sandboxLost" }
  | { readonly type: "sandboxStopped" }
  | ({ readonly type: "terminationBegan"; readonly graceMs: number } & Pick<Termination, "cause" | "message">)
  | { readonly type: "finished" };

export type LaunchFact =
  | { readonly type: "blocked"; readonly reason: string; readonly message: string }
  | { readonly type: "pullBackedOff" }
  | { readonly type: "launching"; readonly image: string; readonly imageId: string }
  | { readonly type: "launchAbandoned" }
  | { readonly type: "started"; readonly id: string; readonly startedAtMs: number; readonly user?: ContainerUser }
  | { readonly type: "startFailed"; readonly id: string; readonly message: string };

export type InstanceFact =
  | { readonly type: "hookEnded"; readonly hook: HookKind; readonly ok: boolean }
  | { readonly type: "settled" }
  | { readonly type: "probed"; readonly probe: ProbeKind; readonly result: ProbeResult; readonly beganAtMs: number }
  | { readonly type: "stopBegan"; readonly cause: StopCause; readonly deadlineMs: number }
  | { readonly type: "signalled"; readonly signal: "stop" | "kill" }
  | { readonly type: "exited"; readonly ending: Ending };

export interface Target {
  readonly container: string;
  readonly attempt: number;
}

/** What was observed or decided. */
export type Fact = PodFact | ((LaunchFact | InstanceFact) & Target);

export type EngineEvent = Fact & { readonly atMs: number };

/** The first entry of a journal. */
export interface Snapshot {
  readonly type: "snapshot";
  readonly plan: Plan;
  readonly state: PodState;
}

export type JournalEntry = Snapshot | EngineEvent;
