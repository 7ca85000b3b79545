// The library's own aliases take quadratic time and are limited by count, not size. Its merges keep the keys written
// before them, which kubectl's replace. So both are written out here, before `toJS` sees them.
import { isAlias, isMap, isScalar, isSeq, Pair, type ParsedNode, type YAMLMap } from "yaml";
import { quote } from "../field.ts";
import { InputError, type InputProblem } from "../input-error.ts";
import { MAX_DEPTH, type Syntax } from "./syntax.ts";

const MAX_SIZE = 2 ** 23;
const NODE_SIZE = 16;

/** Leaves the documents with no alias, no merge and only scalar keys. Returns the keys that were written twice. */
export function expandAliases({ documents, placeAt }: Syntax): readonly InputProblem[] {
  const duplicates: InputProblem[] = [];
  const anchors = new Map<string, { node: ParsedNode; size: number; height: number }>();
  /** Roughly the file's length as JSON. */
  let size = 0;

  function fail(node: ParsedNode, problem: string, fix: string): never {
    throw new InputError({ at: placeAt(node.range[0]), problem, fix });
  }

  function pairsOf(map: YAMLMap.Parsed, child: (node: ParsedNode) => ParsedNode): YAMLMap.Parsed["items"] {
    const written = new Set<string>();
    return map.items.flatMap((pair) => {
      const key = child(pair.key);
      if (!isScalar(key) || key.value === null) {
        fail(key, "a key must be text", "if this is a {{ template }}, render the file first");
      }
      const value = pair.value && child(pair.value);
      const name = String(key.value);
      if (name === "<<" && isScalar(pair.key) && key.type === "PLAIN") {
        const sources = isSeq<ParsedNode>(value) ? value.items.toReversed() : [value];
        return sources.flatMap((source) =>
          isMap(source) ? source.items : fail(key, '"<<" merges mappings only', "give it the alias of one"),
        );
      }
      if (written.has(name)) {
        const problem = `the key ${quote(name)} appears twice`;
        duplicates.push({ at: placeAt(key.range[0]), problem, fix: "remove one of them" });
      }
      written.add(name);
      return new Pair(key, value);
    });
  }

  function expand(given: ParsedNode): { node: ParsedNode; height: number } {
    const sizeBefore = size;
    let [node, height] = [given, 0];
    const child = (item: ParsedNode): ParsedNode => {
      const expanded = expand(item);
      height = Math.max(height, expanded.height + 1);
      return expanded.node;
    };
    if (isAlias(given)) {
      const fix = "define the anchor earlier in this document, or put the value in quotes";
      const target = anchors.get(given.source) ?? fail(given, "this alias has no finished anchor", fix);
      node = Object.create(target.node, { range: { value: given.range } });
      height = target.height;
      size += target.size;
    } else if (isScalar(given)) size += given.source.length;
    else if (isSeq(given)) given.items = given.items.map(child);
    else given.items = pairsOf(given, child);
    size += NODE_SIZE;
    if (size > MAX_SIZE || height > MAX_DEPTH) {
      fail(given, `aliases expand the file past 8 MiB or ${MAX_DEPTH} levels`, "use fewer aliases of aliases");
    }
    // Only now, so that nothing can hold itself.
    if (given.anchor !== undefined) anchors.set(given.anchor, { node, size: size - sizeBefore, height });
    return { node, height };
  }

  for (const { contents } of documents) {
    anchors.clear();
    if (contents !== null) expand(contents);
  }
  return duplicates;
}
