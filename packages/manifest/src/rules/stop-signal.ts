import type { Container, PodSpec } from "@podferry/core";
import { type Field, quote } from "../field.ts";
import { nearest } from "../nearest.ts";

const counted = (prefix: string, count: number): string[] =>
  Array.from({ length: count }, (_, index) => `${prefix}${index + 1}`);

const LINUX_SIGNALS = [
  ..."ABRT ALRM BUS CHLD CLD CONT FPE HUP ILL INT IO IOT KILL PIPE POLL PROF PWR QUIT SEGV STKFLT STOP SYS".split(" "),
  ..."TERM TRAP TSTP TTIN TTOU URG USR1 USR2 VTALRM WINCH XCPU XFSZ RTMIN RTMAX".split(" "),
  ...counted("RTMIN+", 15),
  ...counted("RTMAX-", 14),
].map((name) => `SIG${name}`);

export function checkStopSignal({ lifecycle }: Container, os: PodSpec["os"], container: Field): void {
  const signal = lifecycle?.stopSignal;
  if (signal === undefined) return;
  const field = container.at("lifecycle", "stopSignal");
  if (os === undefined) field.fail("needs spec.os.name", "add os: {name: linux} to the pod's spec");
  else if (os.name === "windows") field.oneOf(signal, ["SIGKILL", "SIGTERM"]);
  else if (!LINUX_SIGNALS.includes(signal)) {
    const guess = nearest(signal.toUpperCase().replace(/^(SIG)?/, "SIG"), LINUX_SIGNALS);
    field.fail(`${quote(signal)} must be a signal's name, such as SIGINT or SIGRTMIN+3`, guess && `write ${guess}`);
  }
}
