import type { SandboxRef, SandboxResult, SandboxSpec } from "@podferry/core";
import { findOwnIp } from "@podferry/core/driver";
import { mergeResolvConf } from "@podferry/core/resolve";
import type { Inspection, OwnContainers } from "./containers.ts";
import { refused } from "./daemon.ts";
import { runInside } from "./exec.ts";
import type { HostProcesses } from "./host-processes.ts";
import { sandboxName } from "./labels.ts";
import type { SandboxImage } from "./sandbox-image.ts";
import { sandboxOptions } from "./sandbox-options.ts";

export function attachment(sandbox: Inspection): { readonly ip: string; readonly gateway: string } | undefined {
  const network = Object.values(sandbox.NetworkSettings.Networks).find(({ IPAddress }) => IPAddress);
  return network && { ip: network.IPAddress, gateway: network.Gateway };
}

/** The containers that hold each pod's network, IPC namespace and host name. */
export class Sandboxes {
  constructor(
    private readonly containers: OwnContainers,
    private readonly image: SandboxImage,
    private readonly processes: HostProcesses,
    private readonly network: string,
  ) {}

  async prepare(spec: SandboxSpec): Promise<SandboxResult> {
    const name = sandboxName(spec.ref);
    try {
      const sandbox = await this.#running(name, spec);
      if (!sandbox?.State.Running) return { outcome: "failed", message: `${this.image.name} did not keep running` };
      if (spec.pod.spec.dnsConfig) await this.#writeResolvConf(sandbox.Id, spec);
      return { outcome: "ready", ip: attachment(sandbox)?.ip ?? findOwnIp() };
    } catch (error) {
      if (!refused(error)) throw error;
      await this.containers.removeNamed(name);
      return { outcome: "failed", message: error.message };
    }
  }

  async remove(ref: SandboxRef): Promise<void> {
    const found = await this.containers.find(sandboxName(ref));
    if (found) await this.#remove(found);
  }

  async #remove({ Id, State }: Inspection): Promise<void> {
    if (State.Status === "created") await this.processes.killUntracked(Id);
    await this.containers.remove(Id);
  }

  async #running(name: string, spec: SandboxSpec): Promise<Inspection | undefined> {
    const earlier = await this.containers.find(name);
    if (earlier?.State.Running) return earlier;
    if (earlier) await this.#remove(earlier);
    await this.containers.start(await this.image.create(name, sandboxOptions(spec, this.network)));
    return this.containers.find(name);
  }

  /** Docker's own DNS options replace the inherited values instead of adding to them. The whole pod shares this file. */
  async #writeResolvConf(id: string, { pod }: SandboxSpec): Promise<void> {
    const { daemon } = this.containers;
    const merged = mergeResolvConf(await runInside(daemon, id, ["cat", "/etc/resolv.conf"]), pod.spec);
    await runInside(daemon, id, ["sh", "-c", 'printf %s "$0" >/etc/resolv.conf', merged], "0");
  }
}
