const PIECE = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)|(\s+)|(.)/gs;

/** Splits at spaces as a shell would, honouring quotes and backslashes, and expands nothing. */
export function splitWords(text: string): string[] {
  if (text.includes("\0")) throw new Error("holds a NUL character");
  const words: string[] = [];
  let word: string | undefined;
  for (const [, single, double, escaped, bare, space, stray] of `${text} `.matchAll(PIECE)) {
    if (stray !== undefined) throw new Error(`has a ${stray} that is never closed`);
    if (space === undefined && escaped !== "\n") {
      word = (word ?? "") + (single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? bare);
    } else if (word !== undefined) {
      words.push(word);
      word = undefined;
    }
  }
  if (word !== undefined) throw new Error("ends in a backslash");
  return words;
}
