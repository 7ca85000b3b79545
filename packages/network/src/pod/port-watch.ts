import type { ListeningPorts } from "../link/protocol.ts";
import type { PodSockets } from "./listening.ts";

const LOOK_MS = 100;
/** One socket may open as another closes, and leave the counts as they were. */
const REREAD_MS = 2000;
const LEAST_INTERVAL_MS = 20;

/** Tells a gateway where the pod listens, so that a closed port is closed there too. */
export class PortWatch {
  readonly #timer = setInterval(() => this.look(), LOOK_MS).unref();
  #counts = "";
  #readAtMs = 0;
  #told = "";

  constructor(
    private readonly sockets: PodSockets,
    private readonly tell: (ports: ListeningPorts) => void,
  ) {
    this.look();
  }

  look(): void {
    const ageMs = Date.now() - this.#readAtMs;
    if (ageMs < LEAST_INTERVAL_MS) return;
    const counts = this.sockets.counts();
    if (counts === this.#counts && ageMs < REREAD_MS) return;
    [this.#counts, this.#readAtMs] = [counts, Date.now()];
    const open = this.sockets.listening().filter(({ isLoopback }) => !isLoopback);
    const of = (wanted: string): number[] =>
      [...new Set(open.flatMap(({ protocol, port }) => (protocol === wanted ? port : [])))].sort((a, b) => a - b);
    const ports = { TCP: of("TCP"), UDP: of("UDP") };
    if (JSON.stringify(ports) === this.#told) return;
    this.#told = JSON.stringify(ports);
    this.tell(ports);
  }

  close(): void {
    clearInterval(this.#timer);
  }
}
