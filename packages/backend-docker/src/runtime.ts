import { join } from "node:path";
import { type BackendContext, type ContainerRuntime, messageOf, ProviderError } from "@podferry/core";
import { rewriteImage } from "@podferry/core/image-reference";
import { findLauncher } from "@podferry/launcher";
import { admitOnDocker } from "./admission.ts";
import { Archive } from "./archive.ts";
import { attachTo } from "./attach.ts";
import { dockerCapabilities } from "./capabilities.ts";
import type { DockerConfig } from "./config.ts";
import { PodDialer } from "./connect.ts";
import { type Inspection, OwnContainers } from "./containers.ts";
import { Daemon } from "./daemon.ts";
import { findEndpoint } from "./endpoint.ts";
import { execInside } from "./exec.ts";
import { ExitCache } from "./exit-cache.ts";
import { Gates } from "./gates.ts";
import { Holders } from "./holders.ts";
import { HostProcesses } from "./host-processes.ts";
import { DockerImages } from "./images.ts";
import { Instances } from "./instances.ts";
import { instanceName, LABELS, sandboxName } from "./labels.ts";
import { Logs } from "./logs.ts";
import { Pins, removeLinks } from "./pins.ts";
import { refusalOfPodman } from "./podman.ts";
import { PullRecords } from "./pull-records.ts";
import { Sandboxes } from "./sandbox.ts";
import { SandboxImage } from "./sandbox-image.ts";
import { seesMemory, seesStateDir } from "./shared-files.ts";
import { SharedLauncher } from "./shared-launcher.ts";
import { StartMarkers } from "./start-markers.ts";
import { readUsage } from "./usage.ts";

const PING_LIMIT_MS = 10_000;

export async function createDockerRuntime(config: DockerConfig, context: BackendContext): Promise<ContainerRuntime> {
  const daemon = new Daemon(findEndpoint(config, context.resolvePath));
  const [podman, sharesFiles] = await Promise.all([refusalOfPodman(daemon), seesStateDir(daemon, context)]);
  if (podman) throw podman;
  const containers = new OwnContainers(daemon, context.ownerId);
  const images = new DockerImages(daemon, new PullRecords(context.stateDir));
  const sandboxImage = new SandboxImage(rewriteImage(config.sandboxImage, context.settings), containers, images);
  const processes = new HostProcesses(sandboxImage);
  const launcherFile = sharesFiles && process.platform === "linux" ? findLauncher() : undefined;
  const launcher = launcherFile ? new SharedLauncher(launcherFile, join(context.stateDir, "backend")) : undefined;
  const holders =
    launcher && new Holders(containers, sandboxImage, launcher, config.network, (podUid) => context.sandboxDir(podUid));
  const sandboxes = new Sandboxes(containers, sandboxImage, processes, config.network, holders);
  const archive = new Archive((podUid) => context.sandboxDir(podUid));
  const logs = new Logs(containers, archive);
  const markers = new StartMarkers(daemon, processes, (podUid) => context.sandboxDir(podUid));
  const exitCache = new ExitCache(daemon, context.ownerId);
  const pins = new Pins(containers, sandboxImage, context.settings.security.trustPods);
  const gates = new Gates(launcher, (podUid) => context.sandboxDir(podUid));
  const instances = new Instances(containers, archive, markers, gates, processes, exitCache, images, config, pins);
  const dialer = new PodDialer(daemon);

  async function running(name: string, what: string): Promise<Inspection> {
    const found = await containers.find(name);
    if (!found?.State.Running) throw new ProviderError("bad-request", `${what} is not running`);
    return found;
  }

  return {
    capabilities: dockerCapabilities(sharesFiles, sharesFiles && (await seesMemory(daemon, context))),
    images,
    admit: async (pod, others) => admitOnDocker(pod, others, context.settings),

    prepareSandbox: (spec) => sandboxes.prepare(spec),
    ...(holders && {
      syncNetwork: (spec) => holders.sync(spec),
      connectNetwork: ({ podUid }) => holders.networks.connect(podUid),
    }),
    waitSandbox: (ref, signal) => sandboxes.wait(ref, signal),
    async stopSandbox(ref) {
      await Promise.all([
        sandboxes.remove(ref),
        instances.archiveAll(ref.podUid),
        removeLinks(context.sandboxDir(ref.podUid)),
      ]);
    },

    start: (spec) => instances.start(spec),
    recover: (ref) => instances.recover(ref),
    wait: (ref, signal) => instances.wait(ref, signal),
    signal: (ref, signal) => instances.signal(ref, signal),
    logs: (ref, selection, signal) => logs.read(ref, selection, signal),

    async exec(ref, command, options) {
      const { Id } = await running(instanceName(ref), `container "${ref.container}"`);
      const kill = (pid: number): Promise<void> => processes.kill(Id, pid);
      return execInside(daemon, Id, command, { stdin: options.stdin, tty: options.tty, kill });
    },
    async attach(ref, options) {
      const name = instanceName(ref);
      return attachTo(containers, name, await running(name, `container "${ref.container}"`), options);
    },
    async connect(ref, host, port) {
      const dir = holders?.dirOf(ref);
      if (holders && dir) return holders.networks.dial(ref.podUid, dir, host, port);
      return dialer.connect(await running(sandboxName(ref), "the pod"), host, port);
    },
    async usage(ref) {
      const found = await containers.find(instanceName(ref));
      return found?.State.Running ? readUsage(daemon, found.Id) : undefined;
    },

    removeInstance: (ref) => instances.remove(ref),
    async removePod(podUid) {
      await instances.logsCopied(podUid);
      await Promise.all((await containers.list(podUid)).map(({ Id }) => containers.remove(Id)));
    },
    async listPods() {
      return [...new Set((await containers.list()).flatMap(({ Labels }) => Labels[LABELS.podUid] ?? []))];
    },
    async emptyDirectory(path) {
      const exitCode = await sandboxImage.run(["find", "/volume", "-xdev", "-mindepth", "1", "-delete"], {
        Mounts: [{ Type: "bind", Source: path, Target: "/volume" }],
        CapAdd: ["DAC_OVERRIDE", "FOWNER"],
      });
      if (exitCode !== 0) throw new Error(`could not empty ${path}`);
    },
    async measureDirectory(path) {
      // du fails over each file that goes away meanwhile, and still prints the total.
      const output = await sandboxImage.output(["sh", "-c", "du -skx /volume 2>/dev/null"], {
        Mounts: [{ Type: "bind", Source: path, Target: "/volume", ReadOnly: true }],
        CapAdd: ["DAC_OVERRIDE"],
      });
      const kibibytes = Number.parseInt(output, 10);
      if (Number.isNaN(kibibytes)) throw new Error(`could not measure ${path}`);
      return kibibytes * 1024;
    },

    async capacity() {
      const { NCPU, MemTotal } = await daemon.ask<{ NCPU: number; MemTotal: number }>((docker) => docker.info());
      const counts = Object.entries({ cpu: NCPU, memory: MemTotal, "nvidia.com/gpu": config.gpus.length });
      return Object.fromEntries(counts.filter(([, count]) => count > 0).map(([name, count]) => [name, String(count)]));
    },
    health: () =>
      daemon
        .ask((docker) => docker.ping(), PING_LIMIT_MS)
        .then(
          () => ({ reachable: true }),
          (error: unknown) => ({ reachable: false, cause: messageOf(error) }),
        ),
    async close() {
      exitCache.close();
      holders?.networks.close();
      await instances.close();
    },
  };
}
