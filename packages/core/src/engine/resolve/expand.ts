/** Kubernetes' `$(VAR)`: one pass, `$$` gives `$`, and an unknown name stays as it is written. */
export function expand(text: string, lookup: (name: string) => string | undefined): string {
  const lastClose = text.lastIndexOf(")");
  let result = "";
  let from = 0;
  for (let at = text.indexOf("$"); at !== -1; at = text.indexOf("$", from)) {
    result += text.slice(from, at);
    if (text[at + 1] === "(" && at < lastClose) {
      from = text.indexOf(")", at) + 1;
      result += lookup(text.slice(at + 2, from - 1)) ?? text.slice(at, from);
    } else {
      from = at + (text[at + 1] === "$" ? 2 : 1);
      result += "$";
    }
  }
  return result + text.slice(from);
}
