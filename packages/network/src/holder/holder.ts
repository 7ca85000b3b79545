import { type ChildProcess, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { connect, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { getSystemErrorName } from "node:util";
import { ifPresent } from "@podferry/system/files";
import { onRecords } from "../link/datagrams.ts";
import { dataOf, type Flow, flowOf, MAX_DATAGRAM_BYTES, packetBytes, packetToPod } from "./packets.ts";
import { HOLDER_SOCKET } from "./plan.ts";

/** A connection that the pod is trying to make. It waits until it is accepted, forwarded or refused. */
export interface Syn extends Flow {
  readonly hex: string;
}

/** What the pod sends to the addresses that its routes give to the router. */
export interface HolderListener {
  onSyn(syn: Syn): void;
  onDatagram(flow: Flow, data: Buffer): void;
}

interface Answer {
  readonly id: number;
  readonly errno: number;
}

/** A line to the launcher that holds a pod's network. It makes sockets there, and hands them over. */
export class Holder {
  listener: HolderListener | undefined;
  readonly #child: ChildProcess;
  readonly #packets: Duplex;
  readonly #waiting = new Map<number, (outcome: Error | Socket | undefined) => void>();
  /** An answer to an earlier podferry may still come. */
  #lastId = randomInt(2 ** 30);

  constructor(launcher: string, dir: string) {
    const stdio = ["pipe", "ignore", "ignore", "ipc", "pipe"] as const;
    this.#child = spawn(launcher, ["--attach", dir, HOLDER_SOCKET], {
      cwd: "/",
      env: {},
      detached: true,
      stdio: [...stdio],
    });
    this.#packets = (this.#child.stdio[4] as Duplex).on("error", () => {});
    onRecords(this.#packets, 4, packetBytes, (packet) => this.listener?.onDatagram(flowOf(packet), dataOf(packet)));
    const onGone = (): void => {
      for (const settle of this.#waiting.values()) settle(new Error("the pod's network is gone"));
    };
    this.#child.on("error", onGone).on("disconnect", onGone);
    this.#child.on("message", (message: string | Answer, socket?: Socket) => {
      if (typeof message === "string") this.listener?.onSyn({ ...flowOf(Buffer.from(message, "hex")), hex: message });
      else this.#answered(message, socket);
    });
  }

  get isAttached(): boolean {
    return this.#child.connected;
  }

  /** Without `from`, as the pod itself would. */
  dial(address: string, port: number, from = "0.0.0.0"): Promise<Socket> {
    return this.#ask(["dial", from, address, port], `connect # ${address}:${port}`) as Promise<Socket>;
  }

  /** The holder dials the pod, answers `far` with `proof`, and carries the connection by itself. */
  async carry(
    far: Socket,
    to: { readonly address: string; readonly port: number },
    from: string,
    proof: string,
  ): Promise<void> {
    await this.#ask(["dial", from, to.address, to.port, proof], "connect #", far);
  }

  accept({ hex }: Syn): Promise<Socket> {
    return this.#ask(["accept", hex], "accept #") as Promise<Socket>;
  }

  /** To the holder of another pod. Rejects with `ECONNREFUSED` only if that one said so, and leaves the SYN waiting. */
  async forward(
    { hex }: Syn,
    address: string,
    port: number,
    { ticket, proof }: Readonly<Record<"ticket" | "proof", string>>,
  ): Promise<void> {
    await this.#ask(["forward", hex, address, port, proof, ticket], "connect #");
  }

  refuse({ hex }: Syn): void {
    this.#child.send(`!0 refuse ${hex}`, () => {});
  }

  sendDatagram(podIp: string, flow: Flow, data: Buffer): void {
    const fits = data.length <= MAX_DATAGRAM_BYTES && !this.#packets.writableNeedDrain;
    if (fits) this.#packets.write(packetToPod(podIp, flow, data));
  }

  /** The network stays. */
  close(): void {
    this.#child.stdin?.destroy();
    this.#packets.destroy();
    if (this.#child.connected) this.#child.disconnect();
  }

  #answered({ id, errno }: Answer, socket: Socket | undefined): void {
    const settle = this.#waiting.get(id);
    if (socket) socket.on("error", () => {}).allowHalfOpen = true;
    if (!settle) socket?.destroy();
    else settle(errno ? Object.assign(new Error(), { code: getSystemErrorName(-errno) }) : socket);
  }

  #ask(words: readonly (string | number)[], failure: string, socket?: Socket): Promise<Socket | undefined> {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      const settle = (outcome: Error | Socket | undefined): void => {
        this.#waiting.delete(id);
        if (!(outcome instanceof Error)) resolve(outcome);
        else if ("code" in outcome)
          reject(Object.assign(new Error(failure.replace("#", String(outcome.code))), { code: outcome.code }));
        else reject(outcome);
      };
      this.#waiting.set(id, settle);
      this.#child.send(`!${id} ${words.join(" ")}`, socket, (error) => error && settle(error));
    });
  }
}

/** Resolves once the holder has delivered what the pod last sent, and has ended. */
export async function stopHolder(dir: string): Promise<void> {
  // By descriptor, because a socket's path holds only about 100 bytes.
  const fd = ifPresent(() => openSync(dir, "r"));
  if (fd === undefined) return;
  const socket = connect(`/proc/self/fd/${fd}/${HOLDER_SOCKET}`).resume();
  socket.write(".");
  await once(socket, "close").catch(() => {});
  closeSync(fd);
}
