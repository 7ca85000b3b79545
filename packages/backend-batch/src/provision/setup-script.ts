import { quote } from "../ssh/quote.ts";

const IN_LOGIN_SHELL = `cd "$2"; eval "$1" || exit; cd "$2"; exec /bin/sh -c "export -p" >&3`;

/**
 * sh lines that take on the variables that `setup` exports, or exit with `failureCode`. It runs in a bash login shell,
 * where there is one, because only that has the `module` function. Its output goes to stderr.
 */
export function setupLines(setup: string | undefined, failureCode: number): string {
  if (!setup?.trim()) return "";
  return `podferry_shell=$(command -v bash || echo /bin/sh)
podferry_exports=$("$podferry_shell" -l -c ${quote(IN_LOGIN_SHELL)} setup ${quote(setup.replaceAll("\r\n", "\n"))} "$PWD" 3>&1 >&2 </dev/null) ||
  { echo "podferry: backend.setup failed on $(uname -n); correct it in the config" >&2; exit ${failureCode}; }
eval "$podferry_exports"
`;
}
