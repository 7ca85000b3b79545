import fc from "fast-check";
import { expect, test } from "vitest";
import { changesBetween } from "./changes.ts";
import { EMPTY_TREE, stackLayers } from "./tree.ts";

const entry = (type, path, more) => ({ type, path, mode: 0o755, uid: 0, gid: 0, mtimeMs: 0, size: 0, ...more });
const [file, dir] = ["file", "directory"].map((type) => (path, more) => entry(type, path, more));

function listing(tree) {
  const { leaves, directories } = changesBetween(EMPTY_TREE, tree);
  const names = [...leaves].flatMap(([leaf, paths]) => paths.map((path) => [path, `${leaf.layer}.${leaf.index}`]));
  return new Map([...names, ...directories.map(([path, { mode }]) => [path, `directory ${mode}`])]);
}

const namesIn = (...layers) => [...listing(stackLayers(layers).at(-1)).keys()].sort();

test("a whiteout hides only what lies below its own layer, wherever it stands in it", () => {
  const lower = [file("d/old"), file("d/sub/old"), file("gone/x")];
  expect(namesIn(lower, [file("d/sub/new"), file("d/.wh..wh..opq"), file(".wh.gone")])).toEqual([
    "d",
    "d/sub",
    "d/sub/new",
  ]);
  expect(namesIn(lower, [file(".wh.d"), file("d/new"), file("gone"), file(".wh.gone")])).toEqual([
    "d",
    "d/new",
    "gone",
  ]);
});

test("paths and links that climb end at the root", () => {
  const links = [entry("symlink", "up", { target: "../../.." }), entry("symlink", "etc", { target: "/real" })];
  expect(namesIn([...links, file("../../a"), file("up/b"), file("etc/c")])).toEqual([
    "a",
    "b",
    "etc",
    "real",
    "real/c",
    "up",
  ]);
});

test.each([
  ["too many levels", [entry("symlink", "a", { target: "a" }), file("a/b")]],
  ["no file of its own layer", [entry("link", "a", { target: "../../etc/passwd" })]],
  ["is not a directory", [file("a"), file("a/b")]],
  ["directories deep", [file("a/".repeat(300))]],
])("refuses a layer: %s", (words, layer) => {
  expect(() => stackLayers([layer])).toThrow(words);
});

test("stacking each layer's changes as an overlay gives the image, and no change passes through a link", () => {
  const path = fc
    .array(fc.constantFrom("a", "a", "b", "c", "..", ""), { minLength: 1, maxLength: 3 })
    .map((parts) => parts.join("/"));
  const anyEntry = fc.oneof(
    path.map(file),
    fc.tuple(path, fc.nat(0o777)).map(([name, mode]) => dir(name, { mode })),
    fc
      .tuple(fc.constantFrom("symlink", "link"), path, path)
      .map(([type, name, target]) => entry(type, name, { target })),
    fc.tuple(path, fc.constantFrom(".wh.a", ".wh.b", ".wh..wh..opq")).map((parts) => file(parts.join("/"))),
  );
  let accepted = 0;
  const property = fc.property(
    fc.array(fc.array(anyEntry, { maxLength: 5 }), { minLength: 1, maxLength: 4 }),
    (layers) => {
      let trees;
      try {
        trees = stackLayers(layers);
      } catch (error) {
        return void expect(error.message).toMatch(/^layer \d/);
      }
      accepted++;
      const overlay = new Map();
      const hide = (name) =>
        [...overlay.keys()]
          .filter((key) => key === name || key.startsWith(`${name}/`))
          .map((key) => overlay.delete(key));
      for (const [index, tree] of trees.entries()) {
        const { leaves, directories, whiteouts } = changesBetween(trees[index - 1] ?? EMPTY_TREE, tree);
        const all = [...[...leaves.values()].flat(), ...directories.map(([name]) => name), ...whiteouts];
        const parents = ["", ...directories.map(([name]) => name)];
        expect(
          all.filter((name) => !parents.includes(name.split("/").slice(0, -1).join("/")) || name.includes("..")),
        ).toEqual([]);
        expect(new Set(all).size).toBe(all.length);
        for (const name of [...whiteouts, ...[...leaves.values()].flat()]) hide(name);
        for (const [leaf, names] of leaves) for (const name of names) overlay.set(name, `${leaf.layer}.${leaf.index}`);
        for (const [name, { mode }] of directories) overlay.set(name, `directory ${mode}`);
      }
      expect(overlay).toEqual(listing(trees.at(-1)));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
  expect(accepted).toBeGreaterThan(300);
});
