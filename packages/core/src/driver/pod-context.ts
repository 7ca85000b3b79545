import type { ContainerRuntime, PodInput, SandboxSpec, Settings } from "../contracts/index.ts";
import type { Announcement } from "../engine/lifecycle/announcements.ts";
import type { Fact } from "../engine/lifecycle/events.ts";
import type { Plan } from "../engine/lifecycle/plan.ts";
import type { PodState } from "../engine/lifecycle/state.ts";
import { hostnamesOf } from "../engine/resolve/identity.ts";
import type { ImagePuller } from "./image-puller.ts";
import type { PodFiles } from "./pod-files.ts";

/** What an action may use of the pod that it works for. */
export interface PodContext {
  readonly plan: Plan;
  readonly state: PodState;
  readonly runtime: ContainerRuntime;
  readonly puller: ImagePuller | undefined;
  readonly files: PodFiles;
  readonly settings: Settings;
  record(fact: Fact): void;
  /** Resolves once all that has been recorded is in the journal. */
  stored(): Promise<void>;
  announce(announcement: Announcement, container?: string): void;
}

export function sandboxSpecOf({ plan, state, files }: PodContext, input: PodInput): SandboxSpec {
  return {
    ref: { podUid: plan.uid, attempt: state.sandbox.attempt },
    pod: input.pod,
    ...hostnamesOf(input),
    network: input.network,
    dir: files.sandboxDir,
  };
}
