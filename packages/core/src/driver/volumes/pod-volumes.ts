import { access, chmod, chown, constants, lstat, mkdir, stat, statfs } from "node:fs/promises";
import { dirname, join } from "node:path";
import { makePrivateDirectory, removeTree, unlessMissing } from "@podferry/system/files";
import type { Feature } from "../../contracts/capabilities.ts";
import type { Container, Pod, Volume } from "../../contracts/kubernetes.ts";
import type { PodInput } from "../../contracts/provider.ts";
import { messageOf } from "../../contracts/provider-error.ts";
import type { ContainerRuntime, Mount, MountPin } from "../../contracts/runtime.ts";
import type { Settings } from "../../contracts/settings.ts";
import { claimPath } from "../../engine/admission/policy.ts";
import type { SizeLimit } from "../../engine/lifecycle/plan.ts";
import { ConfigError } from "../../engine/resolve/config-error.ts";
import { expandSubPath } from "../../engine/resolve/environment.ts";
import { partsOf } from "../../engine/resolve/paths.ts";
import { contestedSubPaths } from "../../engine/resolve/sub-paths.ts";
import { holdsSecrets, projectionsOf, volumeFiles } from "../../engine/resolve/volume-files.ts";
import { mountedVolumes } from "../../engine/spec/containers.ts";
import { placementOf } from "../machine.ts";
import { writeVolume } from "./atomic-writer.ts";
import { diskUsage } from "./disk-usage.ts";
import { type HostSource, openClaim, openHostPath } from "./host-path.ts";
import { type OpenPath, OpenPaths } from "./open-paths.ts";

const TMPFS = 0x01021994;

function isUsableTmpfs(dir: string): Promise<boolean> {
  return Promise.all([statfs(dir), access(dir, constants.W_OK)]).then(
    ([{ type }]) => type === TMPFS,
    () => false,
  );
}

/** One pod's volumes on this machine. Calls that write must not overlap. */
export class PodVolumes {
  constructor(
    private readonly places: { readonly disk: string; readonly memory: string },
    private readonly runtime: ContainerRuntime,
    private readonly settings: Settings,
  ) {}

  /** Makes or refreshes every volume, and returns a `FailedMount` message for each that it could not. */
  async sync(input: PodInput): Promise<string[]> {
    const volumes = this.#supports("volumeMounts") ? mountedVolumes(input.pod) : [];
    const problems = await Promise.all(
      volumes.map(({ volume }) =>
        this.#sync(input, volume).then(
          () => [],
          (error: unknown) => [`MountVolume.SetUp failed for volume "${volume.name}" : ${messageOf(error)}`],
        ),
      ),
    );
    return problems.flat();
  }

  /** Their pins hold until `paths` is closed. `images` has the directory of each image volume. */
  async mountsOf(
    pod: Pod,
    container: Container,
    env: ReadonlyMap<string, string>,
    paths: OpenPaths,
    images: ReadonlyMap<string, string> = new Map(),
  ): Promise<Mount[]> {
    const mounts: Mount[] = [];
    const contested = contestedSubPaths(pod).filter((found) => found.container === container.name);
    for (const [index, mount] of (this.#supports("volumeMounts") ? (container.volumeMounts ?? []) : []).entries()) {
      const volume = pod.spec.volumes?.find(({ name }) => name === mount.name);
      if (!volume)
        throw new ConfigError(`cannot find volume "${mount.name}" to mount into container "${container.name}"`);
      const subPath = mount.subPathExpr ? expandSubPath(mount.subPathExpr, env) : mount.subPath;
      const onHost = await this.#hostSourceOf(pod, volume, paths);
      const dir =
        onHost ?? (await paths.open(images.get(volume.name) ?? join(await this.#parentOf(volume), volume.name)));
      const source = subPath ? await paths.subPath(dir, subPath) : dir;
      const field =
        contested.find((found) => found.index === index)?.field ??
        (onHost?.isContested && `spec.volumes[${pod.spec.volumes?.indexOf(volume)}]`);
      mounts.push({
        source: source.path,
        ...(field && { pin: await this.#pinOf(source, field) }),
        target: join("/", ...partsOf(mount.mountPath)),
        readOnly: Boolean(
          mount.readOnly || volume.persistentVolumeClaim?.readOnly || volume.image || projectionsOf(volume),
        ),
      });
    }
    return mounts;
  }

  /** The bytes that an emptyDir uses, or at least enough of them to show that it is over its limit. */
  async measure(pod: Pod, limit: SizeLimit, signal: AbortSignal): Promise<number> {
    const volume = pod.spec.volumes?.find(({ name }) => name === limit.volume);
    if (!volume) return 0;
    const dir = join(await this.#parentOf(volume), volume.name);
    const { bytes, isWhole } = await diskUsage(dir, signal);
    if (isWhole || bytes > limit.bytes) return bytes;
    return (await this.runtime.measureDirectory?.(dir)) ?? bytes;
  }

  async remove(): Promise<void> {
    for (const dir of [this.places.disk, this.places.memory]) {
      if (!(await this.#isOurs(dir))) continue;
      await removeTree(dir).catch(async (error: unknown) => {
        if (!this.runtime.emptyDirectory) throw error;
        await this.runtime.emptyDirectory(dir);
        await removeTree(dir);
      });
    }
  }

  #supports(feature: Feature): boolean {
    return this.runtime.capabilities.supports.includes(feature);
  }

  /** Anyone can create a name in /dev/shm. */
  async #isOurs(dir: string): Promise<boolean> {
    const stats = await unlessMissing(lstat(dir));
    return Boolean(stats?.isDirectory()) && (dir === this.places.disk || stats?.uid === process.getuid?.());
  }

  async #parentOf(volume: Volume): Promise<string> {
    const { disk, memory } = this.places;
    if (!holdsSecrets(volume))
      return volume.emptyDir?.medium === "Memory" && this.#supports("memoryVolumes") ? memory : disk;
    // It stays where running containers have it mounted, and format 1 kept it on disk.
    for (const place of [disk, memory])
      if ((await this.#isOurs(place)) && (await unlessMissing(lstat(join(place, volume.name))))) return place;
    return this.#supports("memoryVolumes") && (await isUsableTmpfs(dirname(memory))) ? memory : disk;
  }

  /** Nothing for a volume that podferry makes. */
  async #hostSourceOf(pod: Pod, volume: Volume, paths: OpenPaths): Promise<HostSource | undefined> {
    const { security, volumes } = this.settings;
    if (volume.hostPath) return openHostPath(paths, volume.hostPath, security.allowedHostPaths);
    if (!volume.persistentVolumeClaim) return undefined;
    const { claimName } = volume.persistentVolumeClaim;
    const path = claimPath(pod, claimName, this.settings);
    const opened =
      path && (await openClaim(paths, path, [...security.allowedHostPaths, ...Object.values(volumes.claims)]));
    if (opened) return opened;
    throw new ConfigError(
      `the path that volumes.claims gives for ${pod.metadata.namespace}/${claimName} does not exist`,
    );
  }

  async #pinOf({ fd, via }: OpenPath, field: string): Promise<MountPin | undefined> {
    const { dev, ino } = await stat(via, { bigint: true });
    if (fd !== undefined) return { fd, identity: `${dev}:${ino}`, field };
    if (this.settings.security.trustPods) return undefined;
    throw new ConfigError(`${field}: only Linux can mount this safely; remove it, or set security.trustPods`);
  }

  async #sync(input: PodInput, volume: Volume): Promise<void> {
    if (volume.image) return;
    const paths = new OpenPaths();
    if (await this.#hostSourceOf(input.pod, volume, paths).finally(() => paths.close())) return;
    const files = projectionsOf(volume) && volumeFiles(input, volume, placementOf(input, ""));
    const group = this.#supports("fsGroup") ? input.pod.spec.securityContext?.fsGroup : undefined;
    const parent = await this.#parentOf(volume);
    const dir = join(parent, volume.name);
    await makePrivateDirectory(parent);
    if (!(await this.#isOurs(parent))) throw new Error(`${parent} belongs to another user`);
    // A directory still at the mode that it was made with is one whose set-up was cut off.
    await mkdir(dir, { recursive: true, mode: 0 });
    const changeGroup = group === undefined ? undefined : (paths: readonly string[]) => this.#changeGroup(paths, group);
    const { mode, gid } = await stat(dir);
    if ((mode & 0o777) === 0 || (changeGroup && gid === process.getgid?.() && gid !== group)) {
      // In this order, because an account cannot set the set-group-ID bit for a group that it is not in.
      await chmod(dir, changeGroup ? 0o2777 : 0o777);
      await changeGroup?.([dir]);
    }
    if (files) await writeVolume(dir, files, changeGroup);
  }

  async #changeGroup(paths: readonly string[], group: number): Promise<void> {
    if (this.runtime.changeGroup) return this.runtime.changeGroup(paths, group);
    for (const path of paths) await chown(path, -1, group);
  }
}
