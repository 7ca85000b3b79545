import { quote } from "./quote.ts";

/**
 * The only text that the login shell sees, and it means the same in sh, csh, zsh and fish. It marks where the login's
 * own noise ends, then takes the script from one line of input, which `read` consumes without reading ahead.
 */
export function bootstrapCommand(nonce: string): string {
  const mark = `printf "<%s>" ${nonce}`;
  return `/bin/sh -c '${mark} >&2; ${mark}; IFS= read -r line && eval "$line"'`;
}

// sshd signals nothing when a client hangs up, but gives each session a process group of its own.
const END_SESSION = "trap '' HUP TERM; kill -s TERM 0; sleep 2; kill -s KILL 0";

/** With `limitSeconds`, all that the script has started ends then, whether or not the connection still stands. */
export function scriptLine(nonce: string, script: string, args: readonly string[], limitSeconds?: number): string {
  const word = (text: string): string => quote(text).replaceAll("\n", `'"$podferry_nl"'`);
  const mark = `printf '</%s>%03d' ${nonce} "$code"`;
  const run = `(eval ${word(script)}); code=$?`;
  const marks = `${mark} >&2; ${mark}`;
  const limited = [
    `sleep ${limitSeconds} </dev/null >/dev/null 2>&1 & podferry_timer=$!`,
    // A background command gets no input unless it is handed one.
    `exec 3<&0; { ${run}; (${marks}); kill $podferry_timer; } <&3 3<&- & trap ${quote(END_SESSION)} HUP TERM`,
    `wait $podferry_timer 2>/dev/null && { ${END_SESSION}; }`,
    "wait",
  ];
  return `${[
    `podferry_nl=$(printf '\\nx'); podferry_nl=\${podferry_nl%x}`,
    "umask 077",
    `set -- ${args.map(word).join(" ")}`,
    ...(limitSeconds === undefined ? [run, marks] : limited),
  ].join("; ")}\n`;
}

const EMPTY = Buffer.alloc(0);
const EXIT_CODE_DIGITS = 3;
const KEPT_NOISE_BYTES = 2000;

/** Picks the script's own bytes, and its exit code, out of one of a channel's outputs. */
export class Unframer {
  started = false;
  exitCode: number | undefined;
  readonly #begin: Buffer;
  readonly #end: Buffer;
  #held: Buffer = EMPTY;

  constructor(nonce: string) {
    this.#begin = Buffer.from(`<${nonce}>`);
    this.#end = Buffer.from(`</${nonce}>`);
  }

  push(chunk: Buffer): Buffer {
    if (this.exitCode !== undefined) return EMPTY;
    let data = this.#held.length === 0 ? chunk : Buffer.concat([this.#held, chunk]);
    if (!this.started) {
      const begin = data.indexOf(this.#begin);
      this.#held = data.subarray(-KEPT_NOISE_BYTES);
      if (begin < 0) return EMPTY;
      this.started = true;
      data = data.subarray(begin + this.#begin.length);
    }
    const end = data.indexOf(this.#end);
    const length = end < 0 ? this.#startOfPartialEnd(data) : end;
    this.#held = data.subarray(length);
    if (end >= 0 && this.#held.length >= this.#end.length + EXIT_CODE_DIGITS) {
      this.exitCode = Number(this.#held.toString("latin1", this.#end.length, this.#end.length + EXIT_CODE_DIGITS));
      this.#held = EMPTY;
    }
    return data.subarray(0, length);
  }

  /** Gives up what was held back: the login's noise before the start, and after it what might begin the end mark. */
  flush(): Buffer {
    const held = this.#held;
    this.#held = EMPTY;
    return held;
  }

  /** Whether a few bytes wait that are more likely the script's than the start of the end mark. */
  get holdsOutput(): boolean {
    return this.started && this.#held.length > 0 && this.#held.length <= "</".length;
  }

  #startOfPartialEnd(data: Buffer): number {
    const start = data.lastIndexOf("<");
    const isPrefix = start >= 0 && data.subarray(start).equals(this.#end.subarray(0, data.length - start));
    return isPrefix ? start : data.length;
  }
}
