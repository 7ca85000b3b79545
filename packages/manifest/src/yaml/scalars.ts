const NULL = /^(|~|null|Null|NULL)$/;
const TRUE = /^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const RADIX_INTEGER = /^([-+]?)0([xX][\da-fA-F]+|[bB][01]+|[oO]?[0-7]+)$/;
const DECIMAL = /^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$/;

/** Reads an unquoted scalar as kubectl does: YAML 1.1, less its dates and base-60 numbers. */
export function resolvePlainScalar(text: string): string | number | boolean | null {
  if (NULL.test(text)) return null;
  if (TRUE.test(text)) return true;
  if (FALSE.test(text)) return false;
  if (!/^[-+.\d]/.test(text)) return text;
  const compact = text.replaceAll("_", "");
  const [, sign, digits] = RADIX_INTEGER.exec(compact) ?? [];
  if (digits !== undefined) return (sign === "-" ? -1 : 1) * Number(/^\d/.test(digits) ? `0o${digits}` : `0${digits}`);
  return DECIMAL.test(compact) && Number.isFinite(Number(compact)) ? Number(compact) : text;
}
