import { join } from "node:path";
import { messageOf } from "../contracts/provider-error.ts";
import type { ImageInfo, InstanceRef, InstanceSpec, StartResult } from "../contracts/runtime.ts";
import type { LaunchFact } from "../engine/lifecycle/events.ts";
import { environmentOf } from "../engine/resolve/environment.ts";
import { expand } from "../engine/resolve/expand.ts";
import { securityOf, verifyNonRoot } from "../engine/resolve/identity.ts";
import { partsOf } from "../engine/resolve/paths.ts";
import { containerNamed } from "../engine/spec/containers.ts";
import { placementOf } from "./machine.ts";
import { type PodContext, sandboxSpecOf } from "./pod-context.ts";
import { createMessageFile, messageFileOf } from "./termination-message.ts";
import { OpenPaths } from "./volumes/open-paths.ts";

/** The current instance and the one before it keep their logs. */
const INSTANCES_KEPT = 2;

async function specOf(
  pod: PodContext,
  ref: InstanceRef,
  image: { name: string; info?: ImageInfo },
  paths: OpenPaths,
): Promise<InstanceSpec> {
  const input = pod.files.requireInput();
  const container = containerNamed(input.pod, ref.container);
  const { supports } = pod.runtime.capabilities;
  const switchesUser = supports.includes("runAsUser");
  const defaultUser = image.info && switchesUser ? (image.info.user ?? "") : String(process.getuid?.() ?? 0);
  verifyNonRoot(input.pod, container, defaultUser, switchesUser);
  const ip = pod.state.sandbox.ip ?? "";
  const env = environmentOf(input, container, placementOf(input, ip));
  const expanded = (words?: readonly string[]): string[] | undefined =>
    words?.length ? words.map((word) => expand(word, (name) => env.get(name))) : undefined;
  const mounts = await pod.files.volumes.mountsOf(input.pod, container, env, paths);
  if (supports.includes("terminationMessage")) {
    const target = join("/", container.terminationMessagePath || "/dev/termination-log");
    mounts.push({ source: messageFileOf(pod, ref), target, readOnly: false });
  }
  return {
    ref,
    sandbox: { ...sandboxSpecOf(pod, input), ip },
    container,
    image: { name: image.name, id: image.info?.id },
    command: expanded(container.command),
    args: expanded(container.args),
    env,
    mounts: mounts.sort((a, b) => partsOf(a.target).length - partsOf(b.target).length),
    security: securityOf(input.pod, container),
  };
}

export function factOfStart(result: StartResult | undefined): LaunchFact {
  switch (result?.outcome) {
    case "started":
      return { type: "started", id: result.id, startedAtMs: result.startedAtMs };
    case "failed":
      return { type: "startFailed", id: result.id, message: result.message };
    case "not-created":
      return { type: "blocked", reason: "CreateContainerError", message: result.message };
    case undefined:
      return { type: "launchAbandoned" };
  }
}

/** In the kubelet's order: image, environment and mounts, start. The command runs only once the decision is on disk. */
async function start(pod: PodContext, ref: InstanceRef, paths: OpenPaths, signal: AbortSignal): Promise<LaunchFact> {
  const { runtime, puller, files } = pod;
  const input = files.requireInput();
  const container = containerNamed(input.pod, ref.container);
  const name = container.image ?? "";
  const image = await puller?.ensure({
    input,
    container,
    signal,
    announce: (event) => pod.announce(event, ref.container),
  });
  if (image?.outcome === "waiting") return { type: "blocked", reason: image.reason, message: image.message };
  let spec: InstanceSpec;
  try {
    spec = await specOf(pod, ref, image ?? { name }, paths);
  } catch (error) {
    return { type: "blocked", reason: "CreateContainerConfigError", message: messageOf(error) };
  }
  signal.throwIfAborted();
  pod.record({
    type: "launching",
    container: ref.container,
    attempt: ref.attempt,
    image: name,
    imageId: spec.image.id ?? "",
  });
  await Promise.all([
    pod.stored(),
    runtime.capabilities.supports.includes("terminationMessage") && createMessageFile(pod, ref),
  ]);
  signal.throwIfAborted();
  const result = await runtime.start(spec);
  if (result.outcome !== "not-created" && ref.attempt >= INSTANCES_KEPT) {
    // What this misses goes with the pod.
    runtime.removeInstance({ ...ref, attempt: ref.attempt - INSTANCES_KEPT }).catch(() => {});
  }
  return factOfStart(result);
}

export function startInstance(pod: PodContext, ref: InstanceRef, signal: AbortSignal): Promise<LaunchFact> {
  const paths = new OpenPaths();
  return start(pod, ref, paths, signal).finally(() => paths.close());
}
