import type { InstanceRef, Pod, SandboxRef } from "@podferry/core";

/** Stored on containers, which outlive upgrades. */
export const LABELS = {
  version: "io.podferry.version",
  owner: "io.podferry.owner",
  podUid: "io.podferry.pod-uid",
  pod: "io.podferry.pod",
  container: "io.podferry.container",
  attempt: "io.podferry.attempt",
  gpus: "io.podferry.gpus",
} as const;

export const LABELS_VERSION = 1;

export function podLabels({ metadata }: Pod): Record<string, string> {
  return { [LABELS.podUid]: metadata.uid, [LABELS.pod]: `${metadata.namespace}/${metadata.name}` };
}

export function instanceLabels({ container, attempt }: InstanceRef): Record<string, string> {
  return { [LABELS.container]: container, [LABELS.attempt]: String(attempt) };
}

/** Nothing for a sandbox. */
export function labelledInstance(labels: Readonly<Record<string, string>>): InstanceRef | undefined {
  const { [LABELS.podUid]: podUid, [LABELS.container]: container, [LABELS.attempt]: attempt } = labels;
  return podUid && container ? { podUid, container, attempt: Number(attempt) } : undefined;
}

// Docker keeps names unique, which makes creating idempotent. No container's name holds "_" or a capital.
export function instanceName(ref: InstanceRef): string {
  return `${ref.container}_${ref.attempt}_${ref.podUid}`;
}

export function sandboxName(ref: SandboxRef): string {
  return instanceName({ ...ref, container: "POD" });
}

export function holderName(ref: SandboxRef): string {
  return instanceName({ ...ref, container: "NETWORK" });
}
