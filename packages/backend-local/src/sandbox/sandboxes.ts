import { chmodSync, existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import type { SandboxResult, SandboxSpec } from "@podferry/core";
import { findOwnIp } from "@podferry/core/driver";
import { resolvConfOf } from "@podferry/core/resolve";
import { holdPlan, type Step } from "@podferry/launcher";
import { isWithin, privateAddressOf } from "@podferry/network/addresses";
import { HOLDER_SOCKET, holderSteps, hostPortsOf, seenFromPod, stopHolder } from "@podferry/network/holder";
import { dialTcp } from "@podferry/network/link";
import { socketsIn } from "@podferry/network/listening";
import { PodNetworks, writeRoutes } from "@podferry/network/pod-networks";
import { readTextIfPresent } from "@podferry/system/files";
import { pause } from "@podferry/system/waiting";
import type { Instances } from "../instance/instances.ts";
import type { LauncherName, LocalRuntimeOptions } from "../options.ts";
import { currentBoot, processes } from "../processes/process-table.ts";
import { isAlive } from "../processes/process-tree.ts";
import { requireLauncher } from "../rootless/namespaces.ts";
import { BOOT_FILE, predatesBoot } from "./boot.ts";
import { hostsFile } from "./hosts-file.ts";
import { holderOf, NETWORK_FILE } from "./network-record.ts";
import type { NetworkSupport } from "./network-support.ts";
import { dialOwn, ownSockets } from "./own-sockets.ts";
import { stopPause } from "./pause.ts";

/** Marks a pod that asked for the machine's network, and so may be reached at any of its ports. */
const HOST_NETWORK_FILE = "host-network";
const HOLDER_POLL_MS = 2000;

function writeIn(dir: string, name: string, text: string): void {
  writeFileSync(join(dir, `${name}.new`), text);
  // Whatever the umask, a container's user must read it.
  chmodSync(join(dir, `${name}.new`), 0o644);
  renameSync(join(dir, `${name}.new`), join(dir, name));
}

function writeNameFiles(spec: SandboxSpec, ip: string, hasOwnNetwork: boolean): void {
  const { dir, pod } = spec;
  const machines = readTextIfPresent("/etc/resolv.conf") ?? "";
  writeIn(dir, "hosts", hostsFile(spec, ip, readTextIfPresent("/etc/hosts") ?? ""));
  writeIn(
    dir,
    "resolv.conf",
    hasOwnNetwork ? resolvConfOf(seenFromPod(machines), spec) : resolvConfOf(machines, { pod }),
  );
  writeIn(dir, "hostname", `${spec.hostname}\n`);
}

/** `ip` is that of the pod's own network, if it is to have one. */
function isWhole(dir: string, ip: string | undefined): boolean {
  if (readTextIfPresent(join(dir, BOOT_FILE)) !== currentBoot()) return false;
  const holder = holderOf(dir);
  return holder?.ip === ip && (!holder || isAlive(holder));
}

/** A sandbox is some files and, where that works, a launcher that holds the pod's network. */
export class Sandboxes {
  readonly networks: PodNetworks;

  constructor(
    private readonly support: NetworkSupport,
    private readonly instances: Instances,
    private readonly options: LocalRuntimeOptions,
  ) {
    this.networks = new PodNetworks({ launcher: () => requireLauncher(options), onAddress: options.onRouterAddress });
  }

  /** Why this launcher's pods share the machine's network, if they do. */
  gapOf(launcher: LauncherName): string | undefined {
    return launcher === "plain" ? "the plain launcher isolates nothing" : this.support.gap;
  }

  async prepare(spec: SandboxSpec, launcher: LauncherName): Promise<SandboxResult> {
    const { dir, pod, network } = spec;
    const gap = this.gapOf(launcher);
    if (gap && network?.egress)
      return {
        outcome: "failed",
        message: `a NetworkPolicy limits this pod's egress, which cannot be enforced: ${gap}`,
      };
    const own = !gap && !pod.spec.hostNetwork && this.support.gap === undefined ? this.support : undefined;
    const ip = own ? (network?.cluster?.ip ?? privateAddressOf(pod.metadata.uid)) : findOwnIp();
    if (!isWhole(dir, own && ip)) {
      await this.stop(pod.metadata.uid);
      if (own) await this.#hold(spec, ip, own.launcher, own.enter);
      if (pod.spec.hostNetwork) writeIn(dir, HOST_NETWORK_FILE, "");
      if (launcher !== "plain") writeNameFiles(spec, ip, own !== undefined);
      writeIn(dir, BOOT_FILE, currentBoot());
    }
    await this.sync({ ...spec, ip });
    const warning = `The pod shares its machine's network, and reaches nothing in the cluster: ${gap}`;
    return { outcome: "ready", ip, ...(gap && network?.cluster && { warning }) };
  }

  async sync(spec: SandboxSpec & { readonly ip: string }): Promise<void> {
    const holder = holderOf(spec.dir);
    if (holder) {
      writeRoutes(spec);
      return this.networks.route(spec, { sockets: socketsIn(`/proc/${holder.pid}/net`) });
    }
    const shims = (): number[] => this.#shimsOf(spec.ref.podUid);
    return this.networks.route(spec, {
      sockets: ownSockets(shims),
      dialOwn: (port) => dialOwn(shims(), spec.ip, port),
    });
  }

  /** A sandbox ends with the machine, and with its holder. */
  async wait(podUid: string, signal: AbortSignal): Promise<void> {
    const dir = this.options.sandboxDir(podUid);
    if (predatesBoot(dir)) return;
    const holder = holderOf(dir);
    while (!holder || isAlive(holder)) {
      await pause(holder ? HOLDER_POLL_MS : Number.POSITIVE_INFINITY, signal);
      signal.throwIfAborted();
    }
  }

  connect(podUid: string, host: string, port: number): Promise<Socket> {
    const dir = this.options.sandboxDir(podUid);
    if (holderOf(dir)) return this.networks.dial(podUid, dir, host, port);
    const isOwnAddress = host === "localhost" || isWithin(["127.0.0.0/8", findOwnIp()], host);
    const mustOwn = isOwnAddress && !existsSync(join(dir, HOST_NETWORK_FILE));
    return mustOwn ? dialOwn(this.#shimsOf(podUid), host, port) : dialTcp({ host, port });
  }

  async stop(podUid: string): Promise<void> {
    const dir = this.options.sandboxDir(podUid);
    stopPause(dir);
    await this.networks.release(podUid);
    if (existsSync(join(dir, HOLDER_SOCKET))) await stopHolder(dir);
    for (const name of [BOOT_FILE, HOLDER_SOCKET, NETWORK_FILE]) rmSync(join(dir, name), { force: true });
  }

  async #hold(spec: SandboxSpec, ip: string, launcher: string, enter: readonly Step[]): Promise<void> {
    const { dir, pod } = spec;
    const { inJob } = this.options;
    writeRoutes(spec);
    const steps = holderSteps({ dir, ip, hostPorts: hostPortsOf(pod), endsWithInput: inJob });
    const holder = await holdPlan(launcher, [...enter, ...steps]);
    holder.unref();
    if (inJob) (holder.stdin as Socket).unref();
    else holder.stdin?.destroy();
    const found = processes.find(holder.pid ?? 0);
    if (!found) throw new Error("the holder of the pod's network was killed as it started");
    writeIn(dir, NETWORK_FILE, JSON.stringify({ pid: found.pid, bornMs: found.bornMs, ip }));
  }

  #shimsOf(podUid: string): number[] {
    return this.instances.ofPod(podUid).flatMap((ref) => this.instances.running(ref)?.claim.pid ?? []);
  }
}
