const QUANTITY = /^([+-]?(?:\d+\.?\d*|\.\d+))(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d+))?$/;
const DECIMAL_EXPONENTS: Readonly<Record<string, number>> = {
  n: -9,
  u: -6,
  m: -3,
  k: 3,
  M: 6,
  G: 9,
  T: 12,
  P: 15,
  E: 18,
};

/** In base units: cores, bytes or a count. NaN if the text is no quantity. */
export function parseQuantity(text: string | number): number {
  const match = QUANTITY.exec(String(text));
  if (!match) return Number.NaN;
  const [, digits, binary, decimal = "", exponent] = match;
  if (binary) return Number(digits) * 1024 ** ("KMGTPE".indexOf(binary) + 1);
  // Moving the point in the text keeps "700m" at exactly 0.7, which a multiplication does not.
  return Number(`${digits}e${exponent ?? DECIMAL_EXPONENTS[decimal] ?? 0}`);
}

/** A whole amount as the API server spells it, with the largest suffix of its kind that leaves no fraction. */
export function canonicalQuantity(text: string): string {
  const amount = parseQuantity(text);
  if (!Number.isSafeInteger(amount) || amount === 0 || /e[+-]?\d/i.test(text)) return text;
  const [base, suffixes] = /i$/.test(text)
    ? [1024, ["", "Ki", "Mi", "Gi", "Ti", "Pi"]]
    : [1000, ["", "k", "M", "G", "T", "P"]];
  const power = suffixes.findLastIndex((_, index) => amount % base ** index === 0);
  return `${amount / base ** power}${suffixes[power]}`;
}
