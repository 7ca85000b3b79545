// The library's YAML 1.1 is not kubectl's: it has dates and base-60 numbers, and no `0o17`.
import type { ScalarTag, SchemaOptions } from "yaml";

const RADIX_INTEGER = /^([-+]?)0([xX][\da-fA-F]+|[bB][01]+|[oO]?[0-7]+)$/;
const DECIMAL = /^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$/;

function resolve(text: string): string | number | boolean | null {
  if (/^(|~|null|Null|NULL)$/.test(text)) return null;
  if (/^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/.test(text)) return true;
  if (/^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/.test(text)) return false;
  if (!/^[-+.\d]/.test(text)) return text;
  const compact = text.replaceAll("_", "");
  const [, sign, digits] = RADIX_INTEGER.exec(compact) ?? [];
  if (digits !== undefined) return (sign === "-" ? -1 : 1) * Number(/^\d/.test(digits) ? `0o${digits}` : `0${digits}`);
  return DECIMAL.test(compact) && Number.isFinite(Number(compact)) ? Number(compact) : text;
}

const typed = (name: string): ScalarTag => ({ tag: `tag:yaml.org,2002:${name}`, default: true, test: /^/, resolve });

export const KUBECTL_SCHEMA: SchemaOptions = {
  schema: "failsafe",
  resolveKnownTags: false,
  merge: false,
  customTags: [
    ...["null", "bool", "int", "float"].map(typed),
    { tag: "tag:yaml.org,2002:binary", resolve: (text: string) => Buffer.from(text, "base64").toString() },
  ],
};
