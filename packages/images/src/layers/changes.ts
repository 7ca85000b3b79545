import type { Attributes } from "./entry.ts";
import { type Directory, EMPTY_TREE, type Leaf } from "./tree.ts";

/** An overlay's layer. No path occurs twice, and every parent is among the directories. */
export interface Changes {
  /** Each with all of its names. */
  readonly leaves: Map<Leaf, string[]>;
  /** Children before their parents. */
  readonly directories: [path: string, attributes: Attributes][];
  /** An opaque directory becomes one for each name that it hides, so no extended attribute is needed. */
  readonly whiteouts: string[];
}

/** What turns one tree into the other. From the empty tree, that is the whole image. */
export function changesBetween(lower: Directory, upper: Directory): Changes {
  const changes: Changes = { leaves: new Map(), directories: [], whiteouts: [] };
  const compare = (before: Directory, after: Directory, prefix: string): void => {
    for (const name of before.children.keys()) if (!after.children.has(name)) changes.whiteouts.push(prefix + name);
    for (const [name, node] of after.children) {
      const old = before.children.get(name);
      if (node === old) continue;
      if (node.kind === "directory") {
        compare(old?.kind === "directory" ? old : EMPTY_TREE, node, `${prefix}${name}/`);
        changes.directories.push([prefix + name, node.attributes]);
      } else if (!changes.leaves.get(node)?.push(prefix + name)) changes.leaves.set(node, [prefix + name]);
    }
  };
  compare(lower, upper, "");
  return changes;
}

export function hasOtherOwners({ leaves, directories }: Changes): boolean {
  const all = [...[...leaves.keys()].map(({ entry }) => entry), ...directories.map(([, attributes]) => attributes)];
  return all.some(({ uid, gid }) => uid !== 0 || gid !== 0);
}
