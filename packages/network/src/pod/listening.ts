import { readFileSync } from "node:fs";
import type { Protocol } from "@podferry/core";
import { ifPossible } from "@podferry/system/if-possible";

export interface ListeningSocket {
  readonly protocol: Protocol;
  readonly port: number;
  readonly isLoopback: boolean;
  readonly inode: string;
}

/** Listening, and for UDP bound but not connected. */
const STATES = { TCP: "0A", UDP: "07" } as const;
const ROW = /: (\w+):(\w+) \w+:0000 (\w\w)(?: +\S+){5} +(\d+)/g;
const LOOPBACK = /^(0{16}FFFF0000)?\w{6}7F$|^0{24}01000000$/;

export function parseSocketTable(protocol: Protocol, text: string): ListeningSocket[] {
  return [...text.matchAll(ROW)].flatMap(([, address = "", port = "", state, inode = ""]) =>
    state === STATES[protocol]
      ? { protocol, port: Number.parseInt(port, 16), isLoopback: LOOPBACK.test(address), inode }
      : [],
  );
}

const read = (procNet: string, name: string): string =>
  ifPossible(() => readFileSync(`${procNet}/${name}`, "latin1")) ?? "";

/** `procNet` is /proc/PID/net of a process in the network. */
export function listeningIn(procNet: string): ListeningSocket[] {
  return (["TCP", "UDP"] as const).flatMap((protocol) =>
    ["", "6"].flatMap((family) => parseSocketTable(protocol, read(procNet, protocol.toLowerCase() + family))),
  );
}

/** Changes with the number of sockets. It is far cheaper to read than the tables, which the kernel shares among all networks. */
function socketCountsIn(procNet: string): string {
  return String((read(procNet, "sockstat") + read(procNet, "sockstat6")).match(/(TCP|UDP)6?: inuse \d+/g));
}

export interface PodSockets {
  listening(): readonly Omit<ListeningSocket, "inode">[];
  /** Any text that changes when `listening` may have. */
  counts(): string;
}

export function socketsIn(procNet: string): PodSockets {
  return { listening: () => listeningIn(procNet), counts: () => socketCountsIn(procNet) };
}
