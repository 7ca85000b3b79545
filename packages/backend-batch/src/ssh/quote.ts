/** One word of POSIX sh that stands for exactly this text. */
export function quote(text: string): string {
  if (text.includes("\0")) throw new Error("a command cannot hold a NUL character");
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

export function quoteAll(words: readonly string[]): string {
  return words.map(quote).join(" ");
}
