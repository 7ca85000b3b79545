/** Reduces what a pod reported to what every correct node would report alike: no times, ids or addresses. */
import { createHash } from "node:crypto";
import type { ContainerState, ContainerStatus, PodStatus } from "@podferry/core";
import type { SeenEvent, Subject } from "./subject.ts";

export type Json = string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json };

/** Past their opening words, the messages with these reasons are the container runtime's own. */
const RUNTIME_WORDING: Readonly<Record<string, RegExp>> = {
  StartError: /^().+/s,
  CreateContainerError: /^().+/s,
  InvalidImageName: /^(Failed to apply default image tag ".*?": ).+/s,
  ImagePullBackOff: /^(Back-off pulling image ".*?").*/s,
};

const sentence = (...parts: (string | undefined | false)[]): string => parts.filter(Boolean).join(" ");

/** Keeps a recording readable, and still compares every byte. */
function abridge(text: string): string {
  if (text.length <= 2000) return text;
  const digest = createHash("sha256").update(text).digest("hex").slice(0, 16);
  return `${text.slice(0, 24)}…${text.slice(-24)} (${text.length} characters, sha256 ${digest})`;
}

export function linesOf(text: string): string[] {
  return abridge(text.replace(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{9}(Z|[+-]\d\d:\d\d) /gm, "TIME ")).split("\n");
}

/** Replaces what differs from run to run. */
export function anonymise(value: Json, { uid, manifest }: Pick<Subject, "uid" | "manifest">): Json {
  const text = JSON.stringify(value)
    .replaceAll(uid, "UID")
    .replaceAll(manifest.pod.metadata.namespace, "NAMESPACE")
    .replaceAll(`127.0.0.1:${manifest.port}`, "127.0.0.1:PORT");
  return JSON.parse(manifest.registry ? text.replaceAll(`${manifest.registry}/`, "REGISTRY/") : text);
}

function stableMessage({ reason = "", message }: { reason?: string; message?: string }): string | undefined {
  if (!message) return undefined;
  const wording = RUNTIME_WORDING[reason];
  // The suite shortens the back-off, and which of its rounds is seen is a matter of timing.
  if (reason === "CrashLoopBackOff") return message.replace(/^back-off [\dms.]+ /, "back-off DELAY ");
  return wording ? message.replace(wording, "$1…") : abridge(message);
}

function summariseState(state: ContainerState): string {
  const { running, terminated, waiting } = state;
  if (running) return "running";
  const message = stableMessage(terminated ?? waiting ?? {});
  const what = terminated ? `terminated ${terminated.reason} ${terminated.exitCode}` : `waiting ${waiting?.reason}`;
  return message === undefined ? what : `${what}: ${message}`;
}

function summariseContainer(container: ContainerStatus): Json {
  const { name, state = {}, lastState, restartCount, ready, started = false } = container;
  const isLooping = state.waiting?.reason === "CrashLoopBackOff";
  // A kubelet drops the last state of an ended container whenever it collects the older instance.
  const showsLastState = lastState?.terminated !== undefined && state.terminated === undefined;
  return {
    name,
    state: summariseState(state),
    ...(showsLastState && { lastState: summariseState(lastState) }),
    restartCount: isLooping && restartCount > 0 ? "1 or more" : restartCount,
    started,
    ready,
  };
}

export function summarisePhase({ phase, reason, message }: PodStatus): string {
  return sentence(phase, reason, message && `(${message})`);
}

export function summariseStatus(status: PodStatus): Json {
  // A readiness gate's condition belongs to whoever set it: the API server keeps it, and a provider need not.
  const conditions = (status.conditions ?? []).filter(({ type }) => !type.includes("/"));
  return {
    phase: summarisePhase(status),
    qosClass: status.qosClass ?? null,
    conditions: conditions.map((c) => sentence(`${c.type}=${c.status}`, c.reason, c.message && `(${c.message})`)),
    initContainers: (status.initContainerStatuses ?? []).map(summariseContainer),
    containers: (status.containerStatuses ?? []).map(summariseContainer),
  };
}

/** Sorted and without repeats: how often an event recurs, and between which others, is timing. */
export function summariseEvents(events: readonly SeenEvent[], withoutMessages: boolean): string[] {
  const lines = events.map((event) =>
    sentence(event.type, event.reason, event.fieldPath, !withoutMessages && `(${event.message})`),
  );
  return [...new Set(lines)].sort();
}
