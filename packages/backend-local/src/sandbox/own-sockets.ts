/** On the machine's network, a port may be another pod's or another user's. */
import { readdirSync, readlinkSync } from "node:fs";
import type { Socket } from "node:net";
import { dialTcp } from "@podferry/network/link";
import { listeningIn, type PodSockets } from "@podferry/network/listening";
import { ifPossible } from "@podferry/system/if-possible";
import { processes } from "../processes/process-table.ts";
import { descendantsOf } from "../processes/process-tree.ts";

const MACHINE = "/proc/self/net";

function socketsOf(pids: readonly number[]): Set<string> {
  const links = pids.flatMap((pid) =>
    (ifPossible(() => readdirSync(`/proc/${pid}/fd`)) ?? []).map((fd) =>
      ifPossible(() => readlinkSync(`/proc/${pid}/fd/${fd}`)),
    ),
  );
  return new Set(links.flatMap((link) => /^socket:\[(\d+)/.exec(link ?? "")?.[1] ?? []));
}

const belowAny = (shims: readonly number[]): number[] => shims.flatMap((pid) => [...descendantsOf(pid)]);

/** `shims` gives those of the pod's running containers. */
export function ownSockets(shims: () => readonly number[]): PodSockets {
  return {
    // The machine's counts change all the time.
    counts: () => String(Math.floor(Date.now() / 500)),
    listening() {
      const own = socketsOf(belowAny(shims()));
      return listeningIn(MACHINE).filter((socket) => socket.protocol === "TCP" && own.has(socket.inode));
    },
  };
}

export async function dialOwn(shims: readonly number[], host: string, port: number): Promise<Socket> {
  const listening = listeningIn(MACHINE).filter((socket) => socket.protocol === "TCP" && socket.port === port);
  const areAllOf = (pids: readonly number[]): boolean => {
    const own = socketsOf(pids);
    return listening.every(({ inode }) => own.has(inode));
  };
  // Without a PID namespace, a server that has left its parent is still in the shim's session.
  const inSessions = (): number[] => processes.all().flatMap(({ pid, leader }) => (shims.includes(leader) ? pid : []));
  if (listening.length > 0 && (areAllOf(belowAny(shims)) || areAllOf(inSessions()))) return dialTcp({ host, port });
  throw Object.assign(new Error(`connect ECONNREFUSED ${host}:${port}`), { code: "ECONNREFUSED" });
}
