import { mkdirSync } from "node:fs";
import type { Socket } from "node:net";
import { holdPlan, type IdMap, joinNamespace, NEW_MOUNT_NAMESPACE, type Step } from "@podferry/launcher";
import { canOpenFuse, findSquashfuse } from "../images/squashfs-tools.ts";
import type { LocalRuntimeOptions, ParentNamespaces } from "../options.ts";
import type { Namespaces } from "./namespaces.ts";
import { becomeRoot } from "./user-namespace.ts";

interface Squashfs {
  readonly file: string;
  readonly offset: number;
  /** Where it is mounted, in a directory of the pod. */
  readonly point: string;
}

/** The steps that take a launcher into new namespaces, with this id map, in which an image's files can be read. */
export type EnterNamespaces = (map: IdMap | undefined, network?: ParentNamespaces) => Step[];

export function enterNew({ memory }: LocalRuntimeOptions): EnterNamespaces {
  return (map, network) => [...becomeRoot(map, network ?? memory), ...NEW_MOUNT_NAMESPACE];
}

function serve(program: string, files: readonly Squashfs[], dir: string): Step[] {
  const commands = files.flatMap(({ file, offset, point }) => {
    const argv = [program, "-f", "-o", `ro,allow_other,offset=${offset}`, file, point];
    return [point, argv.length, ...argv];
  });
  return [
    ["chdir", dir],
    ["fuse", ...commands],
  ];
}

/**
 * In a job, one set of servers holds an image for all of the pod's containers, and ends with the runner. Elsewhere
 * containers outlive podferry, so each launcher has servers of its own.
 */
export class FuseMounts {
  readonly #byImage = new Map<string, Promise<EnterNamespaces | undefined>>();

  constructor(
    private readonly namespaces: Namespaces,
    private readonly options: LocalRuntimeOptions,
  ) {}

  /** Nothing if they cannot be mounted here. Only a mount shows that: FUSE may be forbidden, or a compression unknown. */
  async mount(files: readonly Squashfs[], dir: string): Promise<EnterNamespaces | undefined> {
    for (const { point } of files) mkdirSync(point, { recursive: true });
    if (!this.options.inJob) return this.#search(files, dir);
    const key = JSON.stringify(files);
    const known = this.#byImage.get(key) ?? this.#search(files, dir, () => this.#byImage.delete(key));
    this.#byImage.set(key, known);
    return known;
  }

  async #search(files: readonly Squashfs[], dir: string, onLost?: () => void): Promise<EnterNamespaces | undefined> {
    const { launcher, idMap } = this.namespaces;
    for (const program of canOpenFuse() ? findSquashfuse(this.options.apptainer?.command) : []) {
      const alone: EnterNamespaces = (map, network) => [
        ...enterNew(this.options)(map, network),
        ...serve(program, files, dir),
      ];
      const holder = await holdPlan(launcher, alone(idMap)).catch(() => undefined);
      if (!holder) continue;
      if (!onLost) {
        holder.stdin?.destroy();
        return alone;
      }
      holder.once("exit", onLost).unref();
      (holder.stdin as Socket).unref();
      const join = (kind: string): Step => joinNamespace(holder.pid, kind);
      // An id beyond the subordinate ones takes a user namespace of its own.
      return (map, network) =>
        JSON.stringify(map) === JSON.stringify(idMap) && !network?.isShared
          ? [...(network?.enter ?? []), join("user"), join("mnt")]
          : alone(map, network);
    }
    return undefined;
  }
}
