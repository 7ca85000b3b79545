/**
 * An image's files as values: what each layer makes of the ones below. Every path and link is resolved here, inside
 * the tree, so whatever later writes the files never meets a path that leads through a link.
 */
import { posix } from "node:path";
import { type Attributes, type Entry, MAX_DEPTH, MAX_ENTRIES } from "./entry.ts";

/** A layer copies each directory that it changes, so earlier trees stay as they were. */
export interface Directory {
  readonly kind: "directory";
  readonly layer: number;
  attributes: Attributes;
  readonly children: Map<string, Node>;
}

/** Anything but a directory. Hard links are one object under several names. */
export interface Leaf {
  readonly kind: "leaf";
  readonly layer: number;
  /** Among its layer's entries. */
  readonly index: number;
  readonly entry: Entry;
}

export type Node = Directory | Leaf;

const IMPLIED: Attributes = { mode: 0o755, uid: 0, gid: 0, mtimeMs: 0 };
const WHITEOUT = ".wh.";
const OPAQUE = ".wh..wh..opq";
const MAX_LINKS = 40;

export const EMPTY_TREE: Directory = { kind: "directory", layer: -1, attributes: IMPLIED, children: new Map() };

const partsOf = (path: string): string[] => posix.resolve("/", path).split("/").filter(Boolean);

/** The same place with no link of `fromLayer` or above on the way. What does not exist is kept as it is written. */
function resolve(
  root: Directory,
  parts: readonly string[],
  fromLayer: number,
): { parts: string[]; node: Node | undefined } {
  const pending = parts.toReversed();
  const trail: [string, Node | undefined][] = [];
  const current = (): Node | undefined => (trail.length > 0 ? trail.at(-1)?.[1] : root);
  for (let links = 0, name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === "..") trail.pop();
    if (name === ".." || name === "." || name === "") continue;
    const parent = current();
    const node = parent?.kind === "directory" ? parent.children.get(name) : undefined;
    if (node?.kind === "leaf" && node.entry.type === "symlink" && node.layer >= fromLayer) {
      const target = node.entry.target ?? "";
      if (++links > MAX_LINKS) throw new Error("too many levels of symbolic links");
      if (target.startsWith("/")) trail.length = 0;
      pending.push(...target.split("/").reverse());
    } else if (trail.push([name, node]) > MAX_DEPTH) throw new Error(`it is over ${MAX_DEPTH} directories deep`);
  }
  return { parts: trail.map(([name]) => name), node: current() };
}

/** Follows links, the last one too. */
export function lookUp(root: Directory, path: string): Node | undefined {
  return resolve(root, partsOf(path), 0).node;
}

class LayerWriter {
  readonly root: Directory;

  constructor(
    lower: Directory,
    private readonly layer: number,
    private readonly spend: (nodes: number) => void,
  ) {
    this.root = this.#own(lower);
  }

  apply(entry: Entry, index: number): void {
    const parts = partsOf(entry.path);
    const name = parts.pop();
    if (name === undefined) return;
    const { children } = this.#directoryAt(parts);
    const present = children.get(name);
    this.spend(1);
    if (name === OPAQUE) for (const child of [...children.keys()]) this.#hideLower(children, child);
    else if (name.startsWith(WHITEOUT)) this.#hideLower(children, name.slice(WHITEOUT.length));
    else if (entry.type === "directory") {
      const directory = this.#own(present?.kind === "directory" ? present : EMPTY_TREE);
      directory.attributes = entry;
      children.set(name, directory);
    } else if (entry.type === "link") children.set(name, this.#linkTarget(entry.target ?? ""));
    // Only root can make a device.
    else if (entry.type === "device") children.delete(name);
    else children.set(name, { kind: "leaf", layer: this.layer, index, entry });
  }

  #own(directory: Directory): Directory {
    if (directory.layer === this.layer) return directory;
    return { ...directory, layer: this.layer, children: new Map(directory.children) };
  }

  /**
   * A parent that the layer omits keeps what a lower one gave it. As with containerd, only the layer's own links are
   * followed, and a lower layer's link or file is hidden by a new directory.
   */
  #directoryAt(parts: readonly string[]): Directory {
    let directory = this.root;
    for (const name of resolve(this.root, parts, this.layer).parts) {
      const present = directory.children.get(name);
      if (present?.kind === "leaf" && present.layer === this.layer)
        throw new Error(`${JSON.stringify(name)} is not a directory`);
      if (present?.kind !== "directory") this.spend(1);
      const child = this.#own(present?.kind === "directory" ? present : EMPTY_TREE);
      directory.children.set(name, child);
      directory = child;
    }
    return directory;
  }

  /** A whiteout never hides what its own layer brings. */
  #hideLower(children: Directory["children"], name: string): void {
    const node = children.get(name);
    if (node?.layer !== this.layer) children.delete(name);
    else if (node.kind === "directory") {
      this.spend(node.children.size);
      for (const child of [...node.children.keys()]) this.#hideLower(node.children, child);
    }
  }

  #linkTarget(path: string): Leaf {
    const parts = partsOf(path);
    const name = parts.pop() ?? "";
    const { node } = resolve(this.root, parts, this.layer);
    const target = node?.kind === "directory" ? node.children.get(name) : undefined;
    if (target?.kind === "leaf" && target.layer === this.layer) return target;
    throw new Error(`it links to ${JSON.stringify(path.slice(0, 200))}, which is no file of its own layer`);
  }
}

/** The tree after each layer. */
export function stackLayers(layers: readonly (readonly Entry[])[]): Directory[] {
  let budget = MAX_ENTRIES;
  const spend = (nodes: number): void => {
    budget -= nodes;
    if (budget < 0) throw new Error(`the image has over ${MAX_ENTRIES} files`);
  };
  const trees: Directory[] = [];
  for (const [layer, entries] of layers.entries()) {
    const writer = new LayerWriter(trees.at(-1) ?? EMPTY_TREE, layer, spend);
    for (const [index, entry] of entries.entries()) {
      try {
        writer.apply(entry, index);
      } catch (cause) {
        const why = cause instanceof Error ? cause.message : cause;
        throw new Error(`layer ${layer + 1}, ${JSON.stringify(entry.path.slice(0, 200))}: ${why}`, { cause });
      }
    }
    trees.push(writer.root);
  }
  return trees;
}
