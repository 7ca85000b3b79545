import type { Duplex } from "node:stream";
import { onDatagrams, sendDatagram } from "./datagrams.ts";

const MAX_FLOWS = 256;
const IDLE_MS = 120_000;
/** Datagrams that may wait for their flow to open. */
const MAX_WAITING = 32;

interface OpenFlow {
  stream?: Duplex;
  readonly waiting: Buffer[];
  readonly idleness: NodeJS.Timeout;
}

/** A stream for each pair of UDP ports. One ends when it has been idle for long, or longest among too many. */
export class UdpFlows {
  readonly #flows = new Map<string, OpenFlow>();

  /** `open` and `deliver` are used only if the flow is new. */
  send(key: string, data: Buffer, open: () => Promise<Duplex>, deliver: (data: Buffer) => void): void {
    const flow = this.#flows.get(key) ?? this.add(key, open(), deliver);
    this.#touch(key, flow);
    if (flow.stream) sendDatagram(flow.stream, data);
    else if (flow.waiting.length < MAX_WAITING) flow.waiting.push(data);
  }

  add(key: string, opening: Promise<Duplex>, deliver: (data: Buffer) => void): OpenFlow {
    this.#end(key);
    if (this.#flows.size >= MAX_FLOWS) this.#end(this.#flows.keys().next().value as string);
    const end = (): void => void (this.#flows.get(key) === flow && this.#end(key));
    const flow: OpenFlow = { waiting: [], idleness: setTimeout(end, IDLE_MS).unref() };
    this.#flows.set(key, flow);
    opening.then((stream) => {
      if (this.#flows.get(key) !== flow) return void stream.destroy();
      flow.stream = stream.once("close", end).once("end", end);
      onDatagrams(stream, (data) => {
        if (this.#flows.get(key) === flow) this.#touch(key, flow);
        deliver(data);
      });
      for (const data of flow.waiting.splice(0)) sendDatagram(stream, data);
    }, end);
    return flow;
  }

  close(): void {
    for (const key of this.#flows.keys()) this.#end(key);
  }

  #touch(key: string, flow: OpenFlow): void {
    flow.idleness.refresh();
    this.#flows.delete(key);
    this.#flows.set(key, flow);
  }

  #end(key: string): void {
    const flow = this.#flows.get(key);
    this.#flows.delete(key);
    clearTimeout(flow?.idleness);
    flow?.stream?.destroy();
  }
}
