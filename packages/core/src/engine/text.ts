/** How the kubelet names a pod in messages. */
export function podLabel({ name, namespace, uid }: { name: string; namespace: string; uid: string }): string {
  return `${name}_${namespace}(${uid})`;
}

/** Kubernetes' times are whole seconds. */
export function timestamp(atMs: number): string {
  return `${new Date(atMs).toISOString().slice(0, 19)}Z`;
}

/** As Go prints one: `500ms`, `40s`, `1m20s`, `1h0m0s`. */
export function duration(ms: number): string {
  const whole = Math.round(ms);
  if (whole < 1000) return whole === 0 ? "0s" : `${whole}ms`;
  const seconds = `${(whole % 60_000) / 1000}s`;
  if (whole < 60_000) return seconds;
  const minutes = `${Math.floor(whole / 60_000) % 60}m${seconds}`;
  return whole < 3_600_000 ? minutes : `${Math.floor(whole / 3_600_000)}h${minutes}`;
}

const ESCAPES = new Map(
  Object.entries({
    "\x07": "a",
    "\b": "b",
    "\f": "f",
    "\n": "n",
    "\r": "r",
    "\t": "t",
    "\v": "v",
    '"': '"',
    "\\": "\\",
  }),
);

/** As Go's `%q`. Workflow engines parse this form out of downward API files. */
export function quoted(text: string): string {
  const escaped = text.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    const [letter, width] = code < 0x80 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
    return `\\${ESCAPES.get(character) ?? letter + code.toString(16).padStart(width, "0")}`;
  });
  return `"${escaped}"`;
}
