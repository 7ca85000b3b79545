import { constants } from "node:os";

/** As the C library and containerd count them. */
const REAL_TIME = { RTMIN: 34, RTMAX: 64 };

/** From a number, or a name with or without `SIG`, such as `SIGRTMIN+3`. */
export function signalNumber(text: string): number | undefined {
  const name = text.toUpperCase().replace(/^SIG/, "");
  const [, base, offset = "0"] = /^(RTMIN|RTMAX)([+-]\d{1,2})?$/.exec(name) ?? [];
  const named: Readonly<Record<string, number>> = { SIGCLD: constants.signals.SIGCHLD, ...constants.signals };
  const number = base
    ? REAL_TIME[base as keyof typeof REAL_TIME] + Number(offset)
    : /^\d+$/.test(text)
      ? Number(text)
      : named[`SIG${name}`];
  return number !== undefined && number >= (base ? REAL_TIME.RTMIN : 1) && number <= REAL_TIME.RTMAX
    ? number
    : undefined;
}
