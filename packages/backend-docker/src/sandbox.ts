import type { SandboxRef, SandboxResult, SandboxSpec } from "@podferry/core";
import { findOwnIp } from "@podferry/core/driver";
import { resolvConfOf } from "@podferry/core/resolve";
import { privateAddressOf } from "@podferry/network/addresses";
import { seenFromPod } from "@podferry/network/holder";
import { attachment, type Inspection, type OwnContainers } from "./containers.ts";
import { refused } from "./daemon.ts";
import { runInside } from "./exec.ts";
import type { Holders } from "./holders.ts";
import type { HostProcesses } from "./host-processes.ts";
import { holderName, sandboxName } from "./labels.ts";
import type { SandboxImage } from "./sandbox-image.ts";
import { sandboxOptions } from "./sandbox-options.ts";

/** The containers that hold each pod's network, IPC namespace and host name. */
export class Sandboxes {
  constructor(
    private readonly containers: OwnContainers,
    private readonly image: SandboxImage,
    private readonly processes: HostProcesses,
    private readonly network: string,
    private readonly holders: Holders | undefined,
  ) {}

  async prepare(spec: SandboxSpec): Promise<SandboxResult> {
    const name = sandboxName(spec.ref);
    const { pod, network, ref } = spec;
    const isHeld = network !== undefined && !pod.spec.hostNetwork && this.holders !== undefined;
    const heldIp = isHeld ? (network.cluster?.ip ?? privateAddressOf(ref.podUid)) : undefined;
    try {
      // What an earlier try left may have another address.
      if (isHeld) await this.remove(ref);
      const sandbox = await this.#running(name, spec, heldIp);
      if (!sandbox?.State.Running) return { outcome: "failed", message: `${this.image.name} did not keep running` };
      const dockers = heldIp && (await this.holders?.start(spec, heldIp, sandbox));
      if (dockers !== undefined) await this.#writeResolvConf(sandbox.Id, resolvConfOf(seenFromPod(dockers), spec));
      else if (pod.spec.dnsConfig) {
        const inherited = await runInside(this.containers.daemon, sandbox.Id, ["cat", "/etc/resolv.conf"]);
        await this.#writeResolvConf(sandbox.Id, resolvConfOf(inherited, { pod }));
      }
      return { outcome: "ready", ip: heldIp ?? attachment(sandbox)?.ip ?? findOwnIp() };
    } catch (error) {
      if (!refused(error)) throw error;
      await this.holders?.stop(ref);
      await this.containers.removeNamed(name);
      return { outcome: "failed", message: error.message };
    }
  }

  /** Until the sandbox or its holder has ended. */
  async wait(ref: SandboxRef, signal: AbortSignal): Promise<void> {
    const names = [sandboxName(ref), ...(this.holders?.dirOf(ref) ? [holderName(ref)] : [])];
    const either = new AbortController();
    const stop = (): void => either.abort(signal.reason);
    signal.addEventListener("abort", stop);
    signal.throwIfAborted();
    await Promise.race(names.map((name) => this.containers.ended(name, either.signal))).finally(() => {
      signal.removeEventListener("abort", stop);
      stop();
    });
  }

  async remove(ref: SandboxRef): Promise<void> {
    await this.holders?.stop(ref);
    const found = await this.containers.find(sandboxName(ref));
    if (found) await this.#remove(found);
  }

  async #remove({ Id, State }: Inspection): Promise<void> {
    if (State.Status === "created") await this.processes.killUntracked(Id);
    await this.containers.remove(Id);
  }

  async #running(name: string, spec: SandboxSpec, heldIp: string | undefined): Promise<Inspection | undefined> {
    const earlier = await this.containers.find(name);
    if (earlier?.State.Running) return earlier;
    if (earlier) await this.#remove(earlier);
    await this.containers.start(await this.image.create(name, sandboxOptions(spec, this.network, heldIp)));
    return this.containers.find(name);
  }

  /** Docker's own DNS options replace the inherited values instead of adding to them. The whole pod shares this file. */
  async #writeResolvConf(id: string, text: string): Promise<void> {
    await runInside(this.containers.daemon, id, ["sh", "-c", 'printf %s "$0" >/etc/resolv.conf', text], "0");
  }
}
