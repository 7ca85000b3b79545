import { isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap } from "yaml";
import { isRecord } from "../decode.ts";
import { quote } from "../field.ts";
import { InputError } from "../input-error.ts";
import { resolvePlainScalar } from "./scalars.ts";
import { MAX_DEPTH, type Syntax } from "./syntax.ts";

interface Measured {
  readonly value: unknown;
  /** Roughly its length as JSON, with aliases written out. */
  readonly size: number;
  readonly depth: number;
}

const MAX_SIZE = 2 ** 23;
const NODE_SIZE = 16;

function scalarValue({ value, type, tag }: Scalar): unknown {
  const text = String(value ?? "");
  if (tag === "tag:yaml.org,2002:binary") return Buffer.from(text, "base64").toString();
  const isTyped = tag === undefined ? type === "PLAIN" : /^tag:yaml\.org,2002:(int|float|bool|null)$/.test(tag);
  return isTyped ? resolvePlainScalar(text) : text;
}

/** Turns a file's nodes into plain values, and remembers where each key and item was written. */
export class ValueBuilder {
  readonly offsets = new WeakMap<object, ReadonlyMap<string | number, number>>();
  readonly duplicateKeys: { readonly key: string; readonly offset: number }[] = [];
  readonly #anchors = new Map<string, Measured>();
  #size = 0;

  constructor(private readonly syntax: Syntax) {}

  document(root: ParsedNode | null): unknown {
    this.#anchors.clear();
    return this.#build(root).value;
  }

  #fail(node: ParsedNode, problem: string, fix: string): never {
    throw new InputError({ at: this.syntax.placeAt(node.range[0]), problem, fix });
  }

  #build(node: ParsedNode | null): Measured {
    if (node === null) return { value: null, size: 0, depth: 0 };
    const sizeBefore = this.#size;
    const { value, depth } = this.#convert(node);
    this.#size += NODE_SIZE;
    if (this.#size > MAX_SIZE || depth > MAX_DEPTH) {
      this.#fail(node, `aliases expand the file past 8 MiB or ${MAX_DEPTH} levels`, "use fewer aliases of aliases");
    }
    const measured = { value, depth, size: this.#size - sizeBefore };
    // Only now, so that nothing can hold itself.
    if (node.anchor !== undefined) this.#anchors.set(node.anchor, measured);
    return measured;
  }

  #convert(node: ParsedNode): Omit<Measured, "size"> {
    if (isAlias(node)) {
      const fix = "define the anchor earlier in this document, or put the value in quotes";
      const target = this.#anchors.get(node.source) ?? this.#fail(node, "this alias has no finished anchor", fix);
      this.#size += target.size;
      return target;
    }
    if (isScalar(node)) {
      this.#size += node.source.length;
      return { value: scalarValue(node), depth: 0 };
    }
    if (isMap(node)) return this.#convertMap(node);
    const items = node.items.map((item) => this.#build(item));
    const value = items.map((item) => item.value);
    this.offsets.set(value, new Map(node.items.map((item, index) => [index, (item.range ?? node.range)[0]])));
    return { value, depth: 1 + items.reduce((deepest, item) => Math.max(deepest, item.depth), 0) };
  }

  #convertMap(node: YAMLMap.Parsed): Omit<Measured, "size"> {
    const entries = new Map<string, unknown>();
    const offsets = new Map<string, number>();
    const written = new Set<string>();
    let depth = 0;
    for (const pair of node.items) {
      const keyNode = pair.key?.range ? pair.key : node;
      const given = this.#build(pair.key).value;
      if (typeof given === "object") {
        this.#fail(keyNode, "a key must be text", "if this is a {{ template }}, render the file first");
      }
      const key = String(given);
      const item = this.#build(pair.value);
      depth = Math.max(depth, item.depth + 1);
      if (key === "<<" && isScalar(keyNode) && keyNode.type === "PLAIN") {
        for (const source of [item.value].flat().reverse()) {
          if (!isRecord(source)) this.#fail(keyNode, `${quote(key)} merges mappings only`, "give it the alias of one");
          // As in kubectl, a merge also replaces the keys written before it.
          for (const [name, value] of Object.entries(source)) {
            entries.set(name, value);
            offsets.set(name, this.offsets.get(source)?.get(name) ?? keyNode.range[0]);
          }
        }
        continue;
      }
      if (written.has(key)) this.duplicateKeys.push({ key, offset: keyNode.range[0] });
      written.add(key);
      entries.set(key, item.value);
      offsets.set(key, keyNode.range[0]);
    }
    const value = Object.fromEntries(entries);
    this.offsets.set(value, offsets);
    return { value, depth };
  }
}
