import { statfs } from "node:fs/promises";
import { availableParallelism, constants, totalmem } from "node:os";
import { type ContainerRuntime, messageOf, type ResourceList, SetupError } from "@podferry/core";
import { plainLog } from "@podferry/logs/plain-log";
import { readLog } from "@podferry/logs/read-log";
import { removeTree } from "@podferry/system/files";
import { untilAborted } from "@podferry/system/waiting";
import { admitLocally } from "./admission.ts";
import { localCapabilities } from "./capabilities.ts";
import { Instances } from "./instance/instances.ts";
import { removeExecContext } from "./instance/records.ts";
import { openJobHolder } from "./job-holder.ts";
import { asksForHostPrograms, chooseLauncher, hostLauncher, LAUNCHER_FACTORIES } from "./launchers/choose-launcher.ts";
import type { Launcher } from "./launchers/launcher.ts";
import { subPathRefusals } from "./launchers/pins.ts";
import type { LauncherName, LocalRuntimeOptions } from "./options.ts";
import { usageOfTree } from "./processes/process-tree.ts";
import { probeNetwork } from "./sandbox/network-support.ts";
import { Sandboxes } from "./sandbox/sandboxes.ts";
import { removeScratch } from "./sandbox/scratch.ts";
import { attachTo } from "./sessions/attach.ts";
import { execIn } from "./sessions/exec.ts";
import { isRoot } from "./user.ts";

async function machineCapacity(stateDir: string): Promise<ResourceList> {
  const { blocks, bsize } = await statfs(stateDir);
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  const kibibytes = (bytes: number): string => `${Math.floor(bytes / 1024)}Ki`;
  return {
    cpu: String(availableParallelism()),
    memory: kibibytes(memory),
    ...(blocks > 0 && { "ephemeral-storage": kibibytes(blocks * bsize) }),
  };
}

/** What the runtimes of one provider share, whichever launcher each has. */
interface Pods {
  readonly instances: Instances;
  readonly sandboxes: Sandboxes;
}

async function podsOf(options: LocalRuntimeOptions, choosing: Promise<Launcher | undefined> | Launcher): Promise<Pods> {
  const [launcher, support] = await Promise.all([choosing, probeNetwork(options)]);
  const instances = new Instances(options, launcher?.owner?.remove ?? removeTree);
  return { instances, sandboxes: new Sandboxes(support, instances, options) };
}

/** `launcher` starts the containers. Whichever started one is the one that enters it. */
function runtimeOn(launcher: Launcher, { instances, sandboxes }: Pods, options: LocalRuntimeOptions): ContainerRuntime {
  const { name, hostSupport, owner } = launcher;
  const sharesNetwork = sandboxes.gapOf(name) !== undefined;
  const remove = owner?.remove ?? removeTree;
  const others = new Map<LauncherName, Promise<Launcher>>([[name, Promise.resolve(launcher)]]);
  const launcherNamed = (wanted: LauncherName): Promise<Launcher> => {
    const known = others.get(wanted) ?? Promise.resolve(wanted).then(() => LAUNCHER_FACTORIES[wanted](options));
    others.set(wanted, known);
    return known;
  };
  return {
    capabilities: localCapabilities(name, {
      trusted: options.trusted,
      gpus: options.gpus,
      root: isRoot(),
      sharesNetwork,
      ...hostSupport,
    }),
    images: launcher.images,
    unpackImage: launcher.unpackImage,
    ...(owner && {
      emptyDirectory: owner.remove,
      measureDirectory: (path) => owner.measure(path),
      changeGroup: isRoot() ? undefined : (paths, group) => owner.changeGroup(paths, group),
    }),
    memoryDir: options.memory?.dir,
    async admit(pod, others) {
      const { refusals, warnings } = await admitLocally(pod, others, name, sharesNetwork);
      return { refusals: [...refusals, ...(options.trusted ? [] : subPathRefusals(pod, launcher))], warnings };
    },
    prepareSandbox: (spec) =>
      sandboxes.prepare(spec, name).catch((error) => ({ outcome: "failed", message: messageOf(error) })),
    syncNetwork: (spec) => sandboxes.sync(spec),
    connectNetwork: ({ podUid }) => sandboxes.networks.connect(podUid),
    waitSandbox: ({ podUid }, signal) => sandboxes.wait(podUid, signal),
    async stopSandbox({ podUid }) {
      await sandboxes.stop(podUid);
      const dirs = instances.ofPod(podUid).map((ref) => instances.dirOf(ref));
      for (const dir of dirs) removeExecContext(dir);
      await removeScratch(options.sandboxDir(podUid), podUid, dirs, remove);
    },
    start: (spec) => instances.start(spec, launcher),
    recover: (ref) => instances.recover(ref),
    wait: (ref, signal) => untilAborted(instances.exitOf(ref), signal),
    signal: async (ref, signal) => instances.running(ref)?.[signal](),
    async *logs(ref, selection, signal) {
      const ended = selection.follow ? instances.running(ref)?.ended : undefined;
      yield* readLog(plainLog(instances.dirOf(ref), ended), selection, signal);
    },
    exec: async (ref, command, session) => execIn(instances.running(ref), launcherNamed, command, session),
    attach: async (ref, session) => attachTo(instances.running(ref), () => instances.exitOf(ref), session),
    connect: async ({ podUid }, host, port) => sandboxes.connect(podUid, host, port),
    async usage(ref) {
      const pid = await instances.running(ref)?.launchedProcess();
      return pid === undefined ? undefined : usageOfTree(pid);
    },
    removeInstance: (ref) => instances.remove(ref),
    async removePod(podUid) {
      await Promise.all(instances.ofPod(podUid).map((ref) => instances.remove(ref)));
      await sandboxes.stop(podUid);
      await removeScratch(options.sandboxDir(podUid), podUid, [], remove);
    },
    capacity: () => machineCapacity(options.stateDir),
    async close() {
      instances.close();
      sandboxes.networks.close();
    },
  };
}

export async function runtimeFor(
  choosing: Promise<Launcher> | Launcher,
  options: LocalRuntimeOptions,
): Promise<ContainerRuntime> {
  const pods = await podsOf(options, choosing);
  return runtimeOn(await choosing, pods, options);
}

/** Where nothing can run an image, pods that need none still run, and the others are refused with the cause. */
function refusingImages(runtime: ContainerRuntime, { message, fix }: SetupError): ContainerRuntime {
  const why = `${message}; ${fix}. To run the host's programs in their place, set backend.launcher to bubblewrap or plain`;
  const { capabilities } = runtime;
  return {
    ...runtime,
    capabilities: { ...capabilities, gaps: { ...capabilities.gaps, images: { why, action: "refuse" } } },
  };
}

async function createJobRuntime(given: LocalRuntimeOptions): Promise<ContainerRuntime> {
  const holder = await openJobHolder(given);
  const options = { ...given, memory: holder?.memory };
  const choosing = chooseLauncher(options);
  const pods = await podsOf(options, choosing);
  const { instances } = pods;
  const runtime = runtimeOn(await choosing, pods, options);
  const startedAfterSweep = new Set<string>();
  return {
    ...runtime,
    async start(spec) {
      const result = await runtime.start(spec);
      if (holder?.hasSeenSweep()) startedAfterSweep.add(instances.dirOf(spec.ref));
      return result;
    },
    async signal(ref, signal) {
      // To many programs a second SIGTERM means "stop at once".
      const isRepeat = signal === "stop" && instances.running(ref)?.claim.stopSignal === constants.signals.SIGTERM;
      if (isRepeat && holder?.hasSeenSweep() && !startedAfterSweep.has(instances.dirOf(ref))) return;
      await runtime.signal(ref, signal);
    },
    async close() {
      await runtime.close?.();
      holder?.close();
    },
  };
}

/** Throws a `SetupError` if the launcher does not work on this machine. */
export async function createLocalRuntime(options: LocalRuntimeOptions): Promise<ContainerRuntime> {
  if (process.platform !== "linux") throw new SetupError("the local backend needs Linux", "use the docker backend");
  if (options.inJob) return createJobRuntime(options);
  if (options.launcher !== "auto" || !options.trusted) return runtimeFor(chooseLauncher(options), options);
  const choosing = chooseLauncher(options).catch((error) =>
    error instanceof SetupError ? error : Promise.reject(error),
  );
  const pods = await podsOf(
    options,
    choosing.then((found) => (found instanceof SetupError ? undefined : found)),
  );
  const chosen = await choosing;
  let host: ContainerRuntime | undefined;
  const onHost = (): ContainerRuntime => {
    host ??= runtimeOn(hostLauncher(options, chosen.name === "native"), pods, options);
    return host;
  };
  const main = chosen instanceof SetupError ? refusingImages(onHost(), chosen) : runtimeOn(chosen, pods, options);
  return { ...main, forPod: (pod) => (asksForHostPrograms(pod) ? onHost() : main) };
}
