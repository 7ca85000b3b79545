import { once } from "node:events";
import { statfs } from "node:fs/promises";
import { connect } from "node:net";
import { availableParallelism, totalmem } from "node:os";
import { type ContainerRuntime, findOwnIp, messageOf, type ResourceList, untilAborted } from "@podferry/core";
import { admitLocally } from "./admission.ts";
import { localCapabilities } from "./capabilities.ts";
import { Instances } from "./instance/instances.ts";
import { removeSurroundings } from "./instance/records.ts";
import { chooseLauncher } from "./launchers/choose-launcher.ts";
import { isRoot, type Launcher } from "./launchers/launcher.ts";
import { readLog } from "./logs/read-log.ts";
import { tailOffset } from "./logs/tail.ts";
import type { LocalRuntimeOptions } from "./options.ts";
import { usageOfTree } from "./processes/process-tree.ts";
import { predatesBoot, prepareSandbox } from "./sandbox/sandbox.ts";
import { removeScratch } from "./sandbox/standard-mounts.ts";
import { attachTo } from "./sessions/attach.ts";
import { execIn } from "./sessions/exec.ts";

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

export function runtimeOn(launcher: Launcher, options: LocalRuntimeOptions): ContainerRuntime {
  const instances = new Instances(launcher, options);
  return {
    capabilities: localCapabilities(launcher.name, { trusted: options.trusted, gpus: options.gpus, root: isRoot() }),
    images: launcher.images,
    admit: (pod, others) => admitLocally(pod, others, launcher.name),
    async prepareSandbox(spec) {
      try {
        const ip = findOwnIp();
        prepareSandbox(spec, ip, launcher.name !== "plain");
        return { outcome: "ready", ip };
      } catch (error) {
        return { outcome: "failed", message: messageOf(error) };
      }
    },
    async waitSandbox({ podUid }, signal) {
      if (!predatesBoot(options.sandboxDir(podUid))) await untilAborted(new Promise(() => {}), signal);
    },
    async stopSandbox({ podUid }) {
      const dirs = instances.ofPod(podUid).map((ref) => instances.dirOf(ref));
      for (const dir of dirs) removeSurroundings(dir);
      await removeScratch(options.sandboxDir(podUid), dirs);
    },
    start: (spec) => instances.start(spec),
    recover: (ref) => instances.recover(ref),
    wait: (ref, signal) => untilAborted(instances.exitOf(ref), signal),
    signal: async (ref, signal) => instances.running(ref)?.[signal](),
    async *logs(ref, { follow, tailLines }, signal) {
      const dir = instances.dirOf(ref);
      const ended = follow ? instances.running(ref)?.ended : undefined;
      yield* readLog(dir, tailLines === undefined ? 0 : await tailOffset(dir, tailLines), ended, signal);
    },
    exec: async (ref, command, session) => execIn(instances.running(ref), launcher, command, session),
    attach: async (ref, session) => attachTo(instances.running(ref), () => instances.exitOf(ref), session),
    async connect(_ref, host, port) {
      const socket = connect({ host, port, allowHalfOpen: true, noDelay: true, autoSelectFamily: true });
      await once(socket, "connect");
      return socket;
    },
    async usage(ref) {
      const pid = await instances.running(ref)?.launchedProcess();
      return pid === undefined ? undefined : usageOfTree(pid);
    },
    removeInstance: (ref) => instances.remove(ref),
    async removePod(podUid) {
      await Promise.all(instances.ofPod(podUid).map((ref) => instances.remove(ref)));
      await removeScratch(options.sandboxDir(podUid), []);
    },
    capacity: () => machineCapacity(options.stateDir),
    close: async () => instances.close(),
  };
}

/** Throws a `SetupError` if the launcher does not work on this machine. */
export async function createLocalRuntime(options: LocalRuntimeOptions): Promise<ContainerRuntime> {
  return runtimeOn(chooseLauncher(options), options);
}
