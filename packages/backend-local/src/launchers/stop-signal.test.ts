import { expect, test } from "vitest";
import { signalNumber } from "./stop-signal.ts";

test("a signal is a number, or a name in any case, with or without SIG", () => {
  const known = {
    SIGTERM: 15,
    quit: 3,
    37: 37,
    SIGRTMIN: 34,
    "SIGRTMIN+3": 37,
    "RTMAX-14": 50,
    SIGRTMAX: 64,
    SIGCLD: 17,
  };
  expect(Object.keys(known).map(signalNumber)).toEqual(Object.values(known));
  expect(
    ["", "0", "65", "SIG", "SIG9", "SIGRTMIN-1", "SIGRTMAX+1", "constructor"].filter(
      (name) => signalNumber(name) !== undefined,
    ),
  ).toEqual([]);
});
