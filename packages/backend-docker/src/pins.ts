import { fstatSync } from "node:fs";
import { link, lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { InstanceSpec, Mount } from "@podferry/core";
import { errorCode, unlessMissing } from "@podferry/system/files";
import type Docker from "dockerode";
import type { Inspection, OwnContainers } from "./containers.ts";
import { DaemonRefusal } from "./daemon.ts";
import { runInside } from "./exec.ts";
import { instanceName } from "./labels.ts";
import type { SandboxImage } from "./sandbox-image.ts";

const LINK_PREFIX = ".pinned-";
const REPLACED = "a volume's path was replaced after it was checked";

/**
 * Docker mounts by path. But it mounts a local volume once for all its users, so a helper can hold and check a directory
 * that the container then gets. A file cannot be a volume, and gets a second name that no pod can change.
 */
export class Pins {
  constructor(
    private readonly containers: OwnContainers,
    private readonly image: SandboxImage,
    private readonly trusted: boolean,
  ) {}

  /** Leaves a pin only on directories. */
  async linkFiles(spec: InstanceSpec): Promise<InstanceSpec> {
    const mounts = spec.mounts.map((mount, index) =>
      this.#linked(mount, join(spec.sandbox.dir, `${LINK_PREFIX}${instanceName(spec.ref)}-${index}`)),
    );
    return { ...spec, mounts: await Promise.all(mounts) };
  }

  /** `name` has been created with these mounts. */
  async whileHeld(name: string, mounts: readonly Mount[], start: () => Promise<void>): Promise<void> {
    const pinned = mounts.filter(({ pin }) => pin);
    if (pinned.length === 0) return start();
    const created = await this.containers.find(name);
    const held = pinned.map(({ target }, index) => heldAt(created, target, `/pinned/${index}`));
    await this.image.beside({ Mounts: held }, async (helper) => {
      const command = ["stat", "-c", "%d:%i", ...held.map(({ Target }) => Target)];
      const seen = await runInside(this.containers.daemon, helper, command);
      if (seen.trim() !== pinned.map(({ pin }) => pin?.identity).join("\n")) throw new DaemonRefusal(409, REPLACED);
      await start();
    });
  }

  async #linked({ pin, ...mount }: Mount, source: string): Promise<Mount> {
    if (!pin || fstatSync(pin.fd).isDirectory()) return { ...mount, pin };
    await rm(source, { force: true });
    try {
      await link(mount.source, source);
    } catch (error) {
      if (this.trusted) return mount;
      const why = `Docker can mount a single file safely only if podferry can link it into stateDir (${errorCode(error)})`;
      throw new DaemonRefusal(400, `${pin.field}: ${why}; mount its directory, or set security.trustPods`);
    }
    const { dev, ino } = await lstat(source, { bigint: true });
    if (`${dev}:${ino}` === pin.identity) return { ...mount, source };
    await rm(source);
    throw new DaemonRefusal(409, REPLACED);
  }
}

function heldAt(created: Inspection | undefined, target: string, Target: string): Docker.MountSettings {
  const Source = created?.Mounts.find(({ Destination }) => Destination === target)?.Name ?? "";
  return {
    Type: "volume",
    Source,
    Target,
    ReadOnly: true,
    VolumeOptions: { NoCopy: true } as Docker.MountSettings["VolumeOptions"],
  };
}

/** They would keep a volume's files beyond the pod's end. */
export async function removeLinks(sandboxDir: string): Promise<void> {
  const names = (await unlessMissing(readdir(sandboxDir))) ?? [];
  await Promise.all(
    names.filter((name) => name.startsWith(LINK_PREFIX)).map((name) => rm(join(sandboxDir, name), { force: true })),
  );
}
