import { EventEmitter, once } from "node:events";
import type { Duplex } from "node:stream";
import { singleflight } from "@podferry/system/singleflight";
import { withTimeLimit } from "@podferry/system/waiting";
import type { Operations } from "@podferry/transport/link";
import type { ClusterApi, Destination, Endpoint, RouterApi } from "../link/protocol.ts";
import { acceptLink, type SecureLink } from "../link/secure-link.ts";
import type { PodSockets } from "./listening.ts";
import { PortWatch } from "./port-watch.ts";

const FRESH_MS = 1000;
const ROUTE_MS = 5000;
const MAX_ROUTES = 1024;

/** A router's link to the cluster, which comes and goes, and the routes that it has learned there. */
export class Uplink {
  #current: (SecureLink<ClusterApi, RouterApi> & { readonly ports: PortWatch }) | undefined;
  /** Unset until there has been a link. */
  cutAtMs: number | undefined;
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #routes = new Map<string, { readonly atMs: number; readonly endpoints: readonly Endpoint[] }>();
  readonly #asking = new Map<string, Promise<readonly Endpoint[]>>();

  constructor(private readonly sockets: PodSockets) {}

  get isIdle(): boolean {
    return this.#current?.link.isIdle ?? true;
  }

  /** It replaces the last one, whose other end may be gone without a word. */
  async accept(raw: Duplex, key: string, served: Operations<RouterApi>): Promise<void> {
    const secure = await acceptLink<ClusterApi, RouterApi>(
      raw,
      () => key,
      () => served,
    );
    this.close();
    const ports = new PortWatch(this.sockets, (open) => void secure.link.call("listen", open).catch(() => {}));
    const own = { ...secure, ports };
    this.#current = own;
    this.#events.emit("up");
    await secure.closed;
    ports.close();
    if (this.#current !== own) return;
    this.#current = undefined;
    this.cutAtMs = Date.now();
  }

  /** While the link is down the last answer stands, so that the site's pods still reach each other. */
  async route(destination: Destination, patienceMs: number): Promise<readonly Endpoint[]> {
    const key = JSON.stringify(destination);
    const known = this.#routes.get(key);
    if (known && Date.now() - known.atMs < FRESH_MS) return known.endpoints;
    const standing = known?.endpoints.filter(({ peer }) => peer) ?? [];
    try {
      const { link } = await this.#linked(standing.length > 0 ? 0 : patienceMs);
      const ask = (): Promise<readonly Endpoint[]> =>
        withTimeLimit(ROUTE_MS, undefined, () => link.call("route", destination));
      // After a cut, a peer's own link may come back later than this one.
      const endpoints = (await singleflight(this.#asking, key, ask)).map(
        (it) => (!it.peer && standing.find(({ address, port }) => address === it.address && port === it.port)) || it,
      );
      this.#routes.delete(key);
      if (endpoints.length > 0) this.#routes.set(key, { atMs: Date.now(), endpoints });
      if (this.#routes.size > MAX_ROUTES) this.#routes.delete(this.#routes.keys().next().value as string);
      return endpoints;
    } catch (error) {
      if (standing.length === 0) throw error;
      return standing;
    }
  }

  async dial(destination: Destination, { address, port }: Endpoint, patienceMs: number): Promise<Duplex> {
    const { link, ports } = await this.#linked(patienceMs);
    // A worker listens, and then calls its scheduler, which calls back at once.
    ports.look();
    return link.stream("dial", { destination, endpoint: { address, port } });
  }

  close(): void {
    this.#current?.close();
  }

  async #linked(patienceMs: number): Promise<SecureLink<ClusterApi, RouterApi> & { readonly ports: PortWatch }> {
    if (!this.#current && patienceMs > 0) await once(this.#events, "up", { signal: AbortSignal.timeout(patienceMs) });
    if (!this.#current) throw new Error("the pod has no link to the cluster");
    return this.#current;
  }
}
