import { join } from "node:path";
import type { Container, Pod } from "../contracts/kubernetes.ts";
import { messageOf } from "../contracts/provider-error.ts";
import type { ImageInfo, InstanceRef, InstanceSpec, StartResult } from "../contracts/runtime.ts";
import { admitEphemeral, targetOf } from "../engine/admission/ephemeral.ts";
import { withEngineFeatures } from "../engine/admission/features.ts";
import { describeFindings } from "../engine/admission/findings.ts";
import { type Announcement, unsupportedField } from "../engine/lifecycle/announcements.ts";
import type { LaunchFact } from "../engine/lifecycle/events.ts";
import { runningInstance, slotsOf } from "../engine/lifecycle/state.ts";
import { ConfigError } from "../engine/resolve/config-error.ts";
import { environmentOf } from "../engine/resolve/environment.ts";
import { expand } from "../engine/resolve/expand.ts";
import { securityOf, verifyNonRoot } from "../engine/resolve/identity.ts";
import { partsOf } from "../engine/resolve/paths.ts";
import { containerNamed, ephemeralContainersOf, imageVolumesOf } from "../engine/spec/containers.ts";
import { placementOf } from "./machine.ts";
import { type PodContext, sandboxSpecOf } from "./pod-context.ts";
import { createMessageFile, messageFileOf } from "./termination-message.ts";
import { OpenPaths } from "./volumes/open-paths.ts";

/** The current instance and the one before it keep their logs. */
const INSTANCES_KEPT = 2;

function targetInstanceOf({ plan, state }: PodContext, pod: Pod, ref: InstanceRef): InstanceRef | undefined {
  const container = pod.spec.shareProcessNamespace || pod.spec.hostPID ? undefined : targetOf(pod, ref.container);
  if (container === undefined) return undefined;
  const slot = slotsOf(plan, state).find(({ planned }) => planned.name === container);
  const instance = slot && runningInstance(slot);
  if (!instance) throw new ConfigError(`unable to find target container ${container}`);
  return { podUid: ref.podUid, container, attempt: instance.attempt };
}

/** Throws at an ephemeral container that is refused. */
function admitted(context: PodContext, pod: Pod, name: string): Container {
  const ephemeral = ephemeralContainersOf(pod).find(({ container }) => container.name === name);
  if (!ephemeral) return containerNamed(pod, name);
  const capabilities = withEngineFeatures(context.runtime.capabilities);
  const { container, refusals, warnings } = admitEphemeral(pod, ephemeral, capabilities, context.settings);
  if (refusals.length > 0) throw new ConfigError(describeFindings(refusals));
  for (const finding of warnings) context.announce(unsupportedField(finding), name);
  return container;
}

async function specOf(
  pod: PodContext,
  ref: InstanceRef,
  container: Container,
  { image, volumes }: { image: { name: string; info?: ImageInfo }; volumes: ReadonlyMap<string, string> },
  paths: OpenPaths,
): Promise<InstanceSpec> {
  const input = pod.files.requireInput();
  const { supports } = pod.runtime.capabilities;
  const switchesUser = supports.includes("runAsUser");
  const defaultUser = image.info && switchesUser ? (image.info.user ?? "") : String(process.getuid?.() ?? 0);
  verifyNonRoot(input.pod, container, defaultUser, switchesUser);
  const ip = pod.state.sandbox.ip ?? "";
  const env = environmentOf(input, container, placementOf(input, ip));
  const expanded = (words?: readonly string[]): string[] | undefined =>
    words?.length ? words.map((word) => expand(word, (name) => env.get(name))) : undefined;
  const mounts = await pod.files.volumes.mountsOf(input.pod, container, env, paths, volumes);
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
    target: supports.includes("shareProcessNamespace") ? targetInstanceOf(pod, input.pod, ref) : undefined,
    security: securityOf(input.pod, container),
  };
}

export function factOfStart(result: StartResult | undefined): LaunchFact {
  switch (result?.outcome) {
    case "started":
      return { type: "started", id: result.id, startedAtMs: result.startedAtMs, user: result.user };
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
  const announce = (event: Announcement): void => pod.announce(event, ref.container);
  const volumes = new Map<string, string>();
  for (const [volume, user] of imageVolumesOf(input.pod, container)) {
    const found = await puller?.ensure({ input, container: user, signal, announce });
    if (found?.outcome === "waiting") return { type: "blocked", reason: found.reason, message: found.message };
    const dir =
      found && (await runtime.unpackImage?.(sandboxSpecOf(pod, input), { name: found.name, id: found.info.id }));
    if (dir) volumes.set(volume, dir);
  }
  const image = await puller?.ensure({ input, container, signal, announce });
  if (image?.outcome === "waiting") return { type: "blocked", reason: image.reason, message: image.message };
  let spec: InstanceSpec;
  try {
    const allowed = admitted(pod, files.requireInput().pod, ref.container);
    spec = await specOf(pod, ref, allowed, { image: image ?? { name }, volumes }, paths);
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
