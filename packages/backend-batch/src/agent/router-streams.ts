import type { Duplex } from "node:stream";
import { type Logger, messageOf } from "@podferry/core";
import { greet, linkGreeting } from "@podferry/network/link";
import type { HostPort } from "@podferry/system/host-port";
import type { SiteShell } from "../ssh/site-shell.ts";

const FORWARD_MS = 15_000;
/** Behind a firewall that drops packets, each pod would otherwise wait this long first. */
const FIREWALL_MS = 9000;
const RETRY_MS = 10 * 60_000;

/**
 * Streams to the routers of running pods. They have an SSH connection of their own, which is made on first use, so
 * that no status or exec waits behind their bytes.
 */
export class RouterStreams {
  #hasWarned = false;
  #firewalledUntilMs = 0;

  constructor(
    private readonly shell: SiteShell,
    private readonly log: Logger,
  ) {}

  /** `byRemoteExec` is for a site that forbids forwarding, or whose compute nodes take no connection. */
  async open(uid: string, router: HostPort, byRemoteExec: () => Promise<Duplex>): Promise<Duplex> {
    const beganMs = Date.now();
    if (beganMs < this.#firewalledUntilMs) return byRemoteExec();
    try {
      return await greet(await this.shell.forward(router, FORWARD_MS), linkGreeting(uid));
    } catch (error) {
      const gotNoAnswer = Date.now() - beganMs >= FIREWALL_MS;
      const stream = await byRemoteExec();
      if (gotNoAnswer) this.#firewalledUntilMs = Date.now() + RETRY_MS;
      if (!this.#hasWarned)
        this.log.warn({ cause: messageOf(error) }, "pods' traffic takes a remote exec, which is slower");
      this.#hasWarned = true;
      return stream;
    }
  }

  close(): Promise<void> {
    return this.shell.close();
  }
}
