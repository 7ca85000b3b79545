import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type Docker from "dockerode";
import { type Daemon, ignoring, refused } from "./daemon.ts";
import { LABELS, LABELS_VERSION } from "./labels.ts";

export type Inspection = Docker.ContainerInspectInfo;

const REMOVAL_TRIES = 100;

export function attachment(container: Inspection): { readonly ip: string; readonly gateway: string } | undefined {
  const network = Object.values(container.NetworkSettings.Networks).find(({ IPAddress }) => IPAddress);
  return network && { ip: network.IPAddress, gateway: network.Gateway };
}

/** The only way to a container's id, and it sees none without this owner's label. */
export class OwnContainers {
  constructor(
    readonly daemon: Daemon,
    private readonly ownerId: string,
  ) {}

  async create(name: string, options: Docker.ContainerCreateOptions): Promise<string> {
    const own = { [LABELS.owner]: this.ownerId, [LABELS.version]: String(LABELS_VERSION) };
    // Left to itself, dockerode repeats the body in the URL, where proxies would log the environment.
    const request = {
      _query: { name: this.fullName(name) },
      _body: { ...options, Labels: { ...options.Labels, ...own } },
    };
    const { id } = await this.daemon.ask((docker, abortSignal) => docker.createContainer({ ...request, abortSignal }));
    return id;
  }

  async find(name: string): Promise<Inspection | undefined> {
    const found = await this.daemon
      .ask((docker, abortSignal) => docker.getContainer(this.fullName(name)).inspect({ abortSignal }))
      .catch(ignoring(404));
    if (found?.Config.Labels?.[LABELS.owner] !== this.ownerId) return undefined;
    if (isNewer(found.Config.Labels)) throw new Error(`container ${found.Name} belongs to a newer podferry`);
    return found;
  }

  async list(podUid?: string): Promise<Docker.ContainerInfo[]> {
    const label = [`${LABELS.owner}=${this.ownerId}`, ...(podUid === undefined ? [] : [`${LABELS.podUid}=${podUid}`])];
    const all = await this.daemon.ask((docker, abortSignal) =>
      docker.listContainers({ all: true, filters: { label }, abortSignal }),
    );
    return all.filter((container) => !isNewer(container.Labels));
  }

  async start(id: string): Promise<void> {
    await this.daemon.ask((docker, abortSignal) => docker.getContainer(id).start({ abortSignal })).catch(ignoring(304));
  }

  async signal(id: string, signal: string): Promise<void> {
    await this.daemon
      .ask((docker, abortSignal) => docker.getContainer(id).kill({ signal, abortSignal }))
      .catch(ignoring(404, 409));
  }

  /** The container once it is not running, or nothing if it is gone. The daemon holds the request open until then. */
  async ended(name: string, signal: AbortSignal): Promise<Inspection | undefined> {
    for (;;) {
      signal.throwIfAborted();
      const found = await this.find(name);
      if (!found?.State.Running) return found;
      const reply = await this.daemon.stream("POST", `/containers/${found.Id}/wait`, {}, signal).catch(ignoring(404));
      if (reply) await finished(reply.resume());
    }
  }

  async remove(id: string): Promise<void> {
    for (let tries = 1; ; tries++) {
      try {
        await this.daemon.ask((docker, abortSignal) =>
          docker.getContainer(id).remove({ force: true, v: true, abortSignal }),
        );
        return;
      } catch (error) {
        if (refused(error, 404)) return;
        // 409: another removal is under way.
        if (!refused(error, 409) || tries === REMOVAL_TRIES) throw error;
        await sleep(100);
      }
    }
  }

  async removeNamed(name: string): Promise<void> {
    const found = await this.find(name);
    if (found) await this.remove(found.Id);
  }

  fullName(name: string): string {
    return `podferry_${name}_${this.ownerId}`;
  }
}

function isNewer(labels: Readonly<Record<string, string>>): boolean {
  return Number(labels[LABELS.version]) > LABELS_VERSION;
}
