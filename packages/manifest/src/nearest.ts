import { distance as editDistance } from "fastest-levenshtein";

/** The candidate that `word` most likely misspells, if any is close. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  let best: string | undefined;
  let limit = Math.max(2, Math.floor(word.length / 3));
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) > limit) continue;
    const distance = editDistance(word.toLowerCase(), candidate.toLowerCase());
    if (distance > limit || distance >= word.length) continue;
    best = candidate;
    limit = distance - 1;
  }
  return best ?? candidates.find((candidate) => word.length > 3 && candidate.startsWith(word));
}

/** The fix for a key that is not among `known`. */
export function unknownKeyFix(key: string, known: readonly string[]): string {
  const guess = nearest(key, known);
  if (guess !== undefined) return `did you mean ${guess}?`;
  const choices = known.length > 0 && known.length <= 12 ? ` (known here: ${known.join(", ")})` : "";
  return `remove it, or check its indentation${choices}`;
}
