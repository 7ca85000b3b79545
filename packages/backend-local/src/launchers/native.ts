import { basename, dirname, join, resolve } from "node:path";
import type { InstanceSpec } from "@podferry/core";
import { type PathImage, resolveUser } from "@podferry/images";
import { NAMESPACE, runPlan, type Step, withIds } from "@podferry/launcher";
import { singleflight } from "@podferry/system/singleflight";
import { gpuAccess, NO_GPUS } from "../gpus/driver.ts";
import { imageOf, keyOf } from "../images/container-image.ts";
import { localImages } from "../images/image-source.ts";
import { makeRootsDir } from "../images/pod-scratch.ts";
import { ContainerLimits, FIRST_TO_GO, joinCgroups } from "../limits/container-limits.ts";
import type { LocalRuntimeOptions } from "../options.ts";
import { innermostPid } from "../processes/process-tree.ts";
import { FileOwner } from "../rootless/file-owner.ts";
import { capabilitiesOf, type Identity, startEmulator, takeIdentity } from "../rootless/identity.ts";
import { ImageRoots } from "../rootless/image-roots.ts";
import { probeNamespaces } from "../rootless/namespaces.ts";
import { askImage, type ImageSettings } from "../rootless/path-image-settings.ts";
import { rootSteps } from "../rootless/root-steps.ts";
import { sharedProcessesOf } from "../rootless/shared-processes.ts";
import { networkOf } from "../sandbox/network-record.ts";
import { hostMounts, standardMounts } from "../sandbox/standard-mounts.ts";
import { commandOf, environmentOf, extendPaths, gpusOf } from "./container-process.ts";
import type { ExecContext, Launcher } from "./launcher.ts";
import { encode, joinContainer, launchCommand, setVariables } from "./planned.ts";

const ASK_IMAGE_MS = 120_000;

/** Runs OCI images, SIFs and directories in user namespaces, with nothing of the host's or of ours inside. */
export async function nativeLauncher(options: LocalRuntimeOptions): Promise<Launcher> {
  const namespaces = await probeNamespaces(options);
  const { launcher, ids, idMap } = namespaces;
  const owner = new FileOwner(launcher, idMap, options.memory);
  const roots = new ImageRoots(namespaces, owner, options);
  const limits = new ContainerLimits(options);
  const images =
    options.images ??
    localImages(options, { remove: owner.remove, prepare: (image, signal) => roots.prepare(image, signal) });
  const asked = new Map<string, Promise<ImageSettings>>();
  // Only for a site's own squashfuse. The container gets none of it.
  const { LD_LIBRARY_PATH } = process.env;

  function settingsOf(image: PathImage, podRoots: string): Promise<ImageSettings> {
    const key = join(podRoots, image.path);
    const work = join(podRoots, `asked-${keyOf(image)}`);
    const runInside = async (steps: readonly Step[]): Promise<Buffer> => {
      const root = await roots.open(image, podRoots, work, []);
      const layout = {
        work,
        mountImage: root.mountImage,
        mounts: [],
        devices: [],
        volumes: [],
        cwd: "/",
        isReadOnly: true,
      };
      const isolate: Step[] = [
        ["unshare", NAMESPACE.pid],
        ["supervise", 0],
        ["unshare", NAMESPACE.mount | NAMESPACE.ipc],
      ];
      const plan = [...root.enter(idMap), ["chdir", work] as const, ...isolate, ...rootSteps(layout), ...steps];
      return runPlan(launcher, plan, { signal: AbortSignal.timeout(ASK_IMAGE_MS) });
    };
    // For the containers that start together. A later one sees an image that has been replaced.
    return singleflight(asked, key, () => askImage(image, runInside));
  }

  function identityOf({ security }: InstanceSpec, user: Identity["user"]): Identity {
    return {
      ids,
      user,
      capabilities: capabilitiesOf(security),
      noNewPrivileges: security.allowPrivilegeEscalation === false,
    };
  }

  const run = (
    execContext: ExecContext,
    identity: Identity,
    firstPid: number | undefined,
    command: readonly string[],
  ): Step[] => [
    ["chdir", execContext.cwd],
    ...takeIdentity(identity, firstPid, !options.trusted),
    setVariables(execContext),
    ["exec", ...command],
  ];

  return {
    name: "native",
    images,
    owner,
    hostSupport: { ids, canOverlay: namespaces.canOverlay, limitsCpu: limits.limitsCpu },
    async unpackImage(sandbox, image) {
      return roots.unpack(await imageOf(images, { image, sandbox }), makeRootsDir(sandbox.dir, sandbox.ref.podUid));
    },
    async prepare(spec, dir, targetPid) {
      const { container, sandbox, security, ref } = spec;
      const podRoots = makeRootsDir(sandbox.dir, ref.podUid);
      const work = join(podRoots, basename(dir));
      const image = await imageOf(images, spec);
      const { config, accounts } = "layers" in image ? image : await settingsOf(image, podRoots);
      const { home, ...user } = resolveUser(config.user, accounts, security);
      const identity = identityOf(spec, user);
      const command = commandOf(spec, config);
      const cwd = resolve("/", container.workingDir || config.workingDir);
      const allotted = gpusOf(spec, options);
      const gpus = allotted ? await gpuAccess(allotted) : NO_GPUS;
      const env = extendPaths(
        environmentOf(spec, [["HOME", home]], config.env, Object.entries(gpus.variables)),
        gpus.searchPaths,
      );
      const mounts = [...hostMounts(spec, options), ...gpus.mounts, ...standardMounts(spec)];
      const writable = [home, cwd, ...mounts.map(({ target }) => dirname(target))];
      const root = await roots.open(image, podRoots, work, writable);
      const { watchedBytes, cgroups } = limits.apply(spec, dir);
      const execContext = { env, cwd, identity, cgroups };
      const isReadOnly = security.readOnlyRootFilesystem === true;
      // `fsGroup` first, so that it gets the id that the pod's volumes were given.
      const map = idMap && withIds(idMap, [user.uid], [...security.groups, ...user.groups]);
      const network = networkOf(sandbox.dir);
      const shared = await sharedProcessesOf(spec, targetPid, network ?? options.memory, namespaces, options);
      const steps: Step[] = [
        ...root.enter(map, shared?.parent ?? network),
        ["chdir", work],
        ...startEmulator(identity, 0),
        shared?.joinPid ?? ["unshare", NAMESPACE.pid],
        ["supervise", watchedBytes, ...(shared ? ["shares"] : [])],
        FIRST_TO_GO,
        ["unshare", NAMESPACE.mount | NAMESPACE.uts | (sandbox.pod.spec.hostIPC ? 0 : NAMESPACE.ipc)],
        ["hostname", sandbox.hostname],
        ...joinCgroups(cgroups),
        ...rootSteps({
          work,
          mountImage: root.mountImage,
          mounts,
          devices: gpus.devices,
          volumes: config.volumes,
          cwd,
          isReadOnly,
        }),
        ...(watchedBytes > 0 || shared ? [["show-processes"] as const] : []),
        ...run(execContext, identity, undefined, command),
      ];
      return {
        argv: launchCommand(launcher, dir, steps, options.memory),
        env: LD_LIBRARY_PATH ? { LD_LIBRARY_PATH } : ({} as Record<string, string>),
        execContext,
        certain: false,
        stopSignal: config.stopSignal,
      };
    },
    async enter({ pid, execContext }, command) {
      const { identity, cgroups = [] } = execContext;
      if (!identity) throw new Error("the container's record is incomplete");
      const joining = joinContainer(pid, startEmulator(identity, pid), joinCgroups(cgroups));
      return {
        argv: [launcher],
        env: {},
        plan: encode([FIRST_TO_GO, ...joining, ...run(execContext, identity, innermostPid(pid), command)]),
      };
    },
  };
}
