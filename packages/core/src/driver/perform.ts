import { errorCode, makePrivateDirectory } from "@podferry/system/files";
import { pause, untilAborted } from "@podferry/system/waiting";
import type { InstanceRef } from "../contracts/index.ts";
import { OWN_ADDRESS_ONLY } from "../engine/admission/policy.ts";
import type { Action } from "../engine/lifecycle/actions.ts";
import { warning } from "../engine/lifecycle/announcements.ts";
import type { Fact, InstanceFact, LaunchFact, PodFact, Target } from "../engine/lifecycle/events.ts";
import type { ProbeKind } from "../engine/lifecycle/plan.ts";
import { hostnameProblem } from "../engine/resolve/identity.ts";
import { containerNamed } from "../engine/spec/containers.ts";
import { runHook } from "./handlers/hook.ts";
import { runProbe } from "./handlers/probe.ts";
import type { HandlerTarget } from "./handlers/target.ts";
import { type PodContext, sandboxSpecOf } from "./pod-context.ts";
import { factOfStart, startInstance } from "./start-instance.ts";
import { endingOf } from "./termination-message.ts";
import { watchVolume } from "./watch-volume.ts";

/** A job that starts while the node is away must not be lost for want of an address. */
const ADDRESS_PATIENCE_MS = 60_000;
const ADDRESS_POLL_MS = 20;
const NO_ADDRESS =
  "The pod got no cluster address in a minute, and starts with a private one. Services will reach it, but not at the address that it sees.";

const PROBE_NAMES: Readonly<Record<ProbeKind, string>> = {
  startup: "Startup",
  liveness: "Liveness",
  readiness: "Readiness",
};

function handlerTarget({ runtime, files, state, settings }: PodContext, ref: InstanceRef): HandlerTarget {
  const podIp = state.sandbox.ip ?? "127.0.0.1";
  return {
    container: containerNamed(files.requireInput().pod, ref.container),
    podIp,
    exec: (command) => runtime.exec(ref, command, { stdin: false, tty: false }),
    async connect(host, port) {
      // For a pod that was admitted under another config. Its probe counts neither way, so it is not killed for this.
      if (host !== podIp && !settings.security.trustPods) throw new Error(OWN_ADDRESS_ONLY);
      return runtime.connect({ podUid: ref.podUid, attempt: state.sandbox.attempt }, host, port);
    },
  };
}

async function probe(pod: PodContext, ref: InstanceRef, kind: ProbeKind, signal: AbortSignal): Promise<InstanceFact> {
  const beganAtMs = Date.now();
  const target = handlerTarget(pod, ref);
  const { result, message } = await runProbe(target, target.container[`${kind}Probe`] ?? {}, signal);
  signal.throwIfAborted();
  if (message !== undefined) {
    const what = { passed: "warning", failed: "failed", errored: "errored and resulted in unknown state" }[result];
    pod.announce(
      warning(result === "passed" ? "ProbeWarning" : "Unhealthy", `${PROBE_NAMES[kind]} probe ${what}: ${message}`),
      ref.container,
    );
  }
  return { type: "probed", probe: kind, result, beganAtMs };
}

async function awaitAddress(pod: PodContext, signal: AbortSignal): Promise<void> {
  const isAwaited = (): boolean => {
    const cluster = pod.files.input?.network?.cluster;
    return cluster !== undefined && cluster.ip === undefined;
  };
  for (const giveUpMs = Date.now() + ADDRESS_PATIENCE_MS; isAwaited(); await pause(ADDRESS_POLL_MS, signal)) {
    signal.throwIfAborted();
    if (Date.now() > giveUpMs) return pod.announce(warning("NetworkNotReady", NO_ADDRESS));
  }
}

async function prepareSandbox(pod: PodContext, signal: AbortSignal): Promise<PodFact> {
  const [problems] = await Promise.all([pod.files.syncVolumes(), makePrivateDirectory(pod.files.sandboxDir)]);
  for (const problem of problems) pod.announce(warning("FailedMount", problem));
  if (problems.length > 0) return { type: "sandboxFailed" };
  await awaitAddress(pod, signal);
  signal.throwIfAborted();
  const spec = sandboxSpecOf(pod, pod.files.requireInput());
  const message = hostnameProblem(spec.hostname);
  const result = message ? ({ outcome: "failed", message } as const) : await pod.runtime.prepareSandbox(spec);
  if (result.outcome === "ready") {
    if (result.warning) pod.announce(warning("NetworkNotReady", result.warning));
    // An update that came meanwhile found no sandbox to tell.
    const latest = sandboxSpecOf(pod, pod.files.requireInput());
    if (latest.network !== spec.network) await pod.runtime.syncNetwork?.({ ...latest, ip: result.ip });
    return { type: "sandboxReady", ip: result.ip };
  }
  pod.announce(warning("FailedCreatePodSandBox", `Failed to create pod sandbox: ${result.message}`));
  return { type: "sandboxFailed" };
}

async function onSandbox(
  pod: PodContext,
  { type, attempt }: Exclude<Action, Target | { readonly type: "watchVolume" }>,
  signal: AbortSignal,
): Promise<PodFact> {
  const ref = { podUid: pod.plan.uid, attempt };
  switch (type) {
    case "prepareSandbox":
      return prepareSandbox(pod, signal);
    case "watchSandbox":
      await untilAborted(pod.runtime.waitSandbox?.(ref, signal) ?? new Promise(() => {}), signal);
      return { type: "sandboxLost" };
    case "stopSandbox":
      await pod.stored();
      await pod.runtime.stopSandbox(ref);
      return { type: "sandboxStopped" };
    case "release":
      // Until the end is on disk, a new process would need the input and the runtime's records to reach it again.
      await pod.stored().catch(async (error: unknown) => {
        if (!["ENOSPC", "EDQUOT"].includes(errorCode(error) ?? "")) throw error;
        // The pod's own files may be what fills the disk. Without its input a new process can only end it too.
        await pod.files.discard();
        await pod.runtime.stopSandbox(ref);
        throw error;
      });
      await pod.runtime.stopSandbox(ref);
      await pod.files.discard();
      return { type: "sandboxStopped" };
  }
}

async function onInstance(
  pod: PodContext,
  action: Extract<Action, Target>,
  signal: AbortSignal,
): Promise<LaunchFact | InstanceFact> {
  const ref = { podUid: pod.plan.uid, container: action.container, attempt: action.attempt };
  switch (action.type) {
    case "start":
      return startInstance(pod, ref, signal);
    case "recover":
      return factOfStart(await pod.runtime.recover(ref));
    case "wait":
      return { type: "exited", ending: await endingOf(pod, ref, await pod.runtime.wait(ref, signal), signal) };
    case "hook": {
      const target = handlerTarget(pod, ref);
      return {
        type: "hookEnded",
        hook: action.hook,
        ok: await runHook(target, target.container.lifecycle?.[action.hook] ?? {}, signal),
      };
    }
    case "probe":
      return probe(pod, ref, action.probe, signal);
    case "signal":
      await pod.runtime.signal(ref, action.signal);
      return { type: "signalled", signal: action.signal };
  }
}

/** Carries out one action, and returns what came of it. A rejection means that the outcome is unknown. */
export async function perform(pod: PodContext, action: Action, signal: AbortSignal): Promise<Fact> {
  if (action.type === "watchVolume") return watchVolume(pod, action.limit, signal);
  if (!("container" in action)) return onSandbox(pod, action, signal);
  return { ...(await onInstance(pod, action, signal)), container: action.container, attempt: action.attempt };
}
