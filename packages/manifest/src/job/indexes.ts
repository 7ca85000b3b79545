/** From a list such as `1,3-5`, as first and last. Nothing unless they rise, and stay below `count`. */
export function parseIndexes(text: string, count: number): (readonly [number, number])[] | undefined {
  const spans = text.split(",").map((part) => {
    const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(part) ?? [];
    return [Number(first), Number(last)] as const;
  });
  const rises = spans.every(([first, last], at) => first > (spans[at - 1]?.[1] ?? -1) && first <= last && last < count);
  return rises ? spans : undefined;
}
