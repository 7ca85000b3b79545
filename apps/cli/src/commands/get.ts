import { setTimeout as sleep } from "node:timers/promises";
import type { Pod } from "@podferry/core";
import { HEADERS, objectOf, rowOf, TIMES } from "../print/rows.ts";
import { serialize } from "../print/serialize.ts";
import { formatRow, widthsOf } from "../print/table.ts";
import { note, print } from "../print/terminal.ts";
import { isClaimKind } from "../runs/claims.ts";
import { type FindOptions, type Found, kindNamed, nameOf, podsOfFound, Runs, workloadsIn } from "../runs/find.ts";

const WATCH_MS = 250;

export interface GetOptions extends FindOptions {
  readonly output?: "json" | "yaml" | "wide" | "name";
  readonly watch?: boolean;
  readonly selector?: string;
}

function matches(found: Found, selector: string): boolean {
  const labels = new Map(Object.entries((objectOf(found) as Pod).metadata.labels ?? {}));
  return selector.split(",").every((term) => {
    const [, key = "", operator, value] = /^\s*(.*?)\s*(?:(!=|==?)\s*(.*?))?\s*$/.exec(term) ?? [];
    return operator ? (labels.get(key) === value) === (operator !== "!=") : labels.has(key);
  });
}

async function select(runs: Runs, words: readonly string[], { selector }: GetOptions): Promise<Found[]> {
  const kind = words.length === 1 ? kindNamed(words[0]) : undefined;
  if (words.length > 0 && !kind) return runs.findEach(words);
  const all = (await runs.all()).flatMap(workloadsIn);
  const listed =
    kind === "pod" || (selector && !kind)
      ? all.flatMap(podsOfFound)
      : all.filter((it) => it.kind === (kind ?? it.kind));
  return selector ? listed.filter((found) => matches(found, selector)) : listed;
}

const keyOf = ({ run, workload, uid }: Found): string => `${run.dir.id} ${workload} ${uid}`;

/** Prints what has changed since its last call. */
function tablePrinter({ output, watch }: GetOptions): (all: readonly Found[]) => void {
  const shown = new Map<string, string>();
  const widths = new Map<string, number[]>();
  return (all) => {
    const kinds = (["job", "pod"] as const).filter((kind) => all.some((found) => found.kind === kind));
    const hasNamesakes = new Set(all.map((found) => `${found.kind} ${nameOf(found)}`)).size < all.length;
    for (const kind of kinds) {
      const { always, wide } = HEADERS[kind];
      const run = output === "wide" || hasNamesakes || watch ? ["RUN"] : [];
      const header = [...always, ...run, ...(output === "wide" ? wide : [])];
      const rows = all.flatMap((found) => {
        if (found.kind !== kind) return [];
        const cells = rowOf(found).toSpliced(always.length, 0, ...run.map(() => found.run.dir.id));
        const row = cells.with(0, `${kinds.length > 1 ? `${kind}/` : ""}${cells[0]}`).slice(0, header.length);
        const content = row.filter((_, column) => column > 0 && !TIMES.includes(header[column] ?? "")).join();
        const isNews = shown.get(keyOf(found)) !== content;
        shown.set(keyOf(found), content);
        return isNews ? [row] : [];
      });
      const isFirst = !widths.has(kind);
      if (isFirst && widths.size > 0) print("\n");
      const sizes =
        widths.get(kind) ??
        widthsOf(header, rows).map((width, column) =>
          watch && header[column] === "STATUS" ? Math.max(width, 17) : width,
        );
      widths.set(kind, sizes);
      print([...(isFirst ? [header] : []), ...rows].map((row) => formatRow(row, sizes)).join(""));
    }
  };
}

function objectPrinter(options: GetOptions, isList: boolean): (all: readonly Found[]) => void {
  const shown = new Map<string, string>();
  return (all) => {
    if (options.output !== "name" && !options.watch && (isList || all.length !== 1))
      return print(serialize({ apiVersion: "v1", kind: "List", items: all.map(objectOf) }, options));
    for (const found of all) {
      const text = options.output === "name" ? `${found.kind}/${nameOf(found)}\n` : serialize(objectOf(found), options);
      if (shown.get(keyOf(found)) !== text) print(text);
      shown.set(keyOf(found), text);
    }
  };
}

export async function get(words: readonly string[], options: GetOptions): Promise<void> {
  if (isClaimKind(words[0])) return (await import("./claims.ts")).listClaims(options);
  const isTable = options.output === undefined || options.output === "wide";
  const isList = words.length === 0 || (words.length === 1 && kindNamed(words[0]) !== undefined);
  const show = isTable ? tablePrinter(options) : objectPrinter(options, isList);
  await Runs.with(options, async (runs) => {
    const first = await select(runs, words, options);
    if (first.length === 0 && isTable && !options.watch) note("nothing found");
    show(first);
    while (options.watch) {
      await sleep(WATCH_MS);
      show(isList ? await select(runs, words, options) : first);
    }
  });
}
