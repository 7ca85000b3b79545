import { stringify } from "yaml";

export function serialize(
  value: object,
  {
    output,
    watch,
    isOneOfSeveral,
  }: { readonly output?: string; readonly watch?: boolean; readonly isOneOfSeveral?: boolean },
): string {
  if (output === "json") return `${JSON.stringify(value, undefined, watch ? undefined : 2)}\n`;
  // kubectl must read back "no" and "0644" as the strings that they are.
  const text = stringify(value, { compat: "yaml-1.1", aliasDuplicateObjects: false, lineWidth: 0 });
  return watch || isOneOfSeveral ? `---\n${text}` : text;
}
